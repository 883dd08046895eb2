/** The report's script. It draws the charts, and draws them again for another colour scheme or for paper. */
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js';
import { configOf } from './charts.ts';

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
// Sharp on paper too.
Chart.defaults.devicePixelRatio = Math.max(2, devicePixelRatio);

const root = document.documentElement;

function draw(): void {
  const style = getComputedStyle(root);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  Chart.defaults.color = colour('muted');
  Chart.defaults.borderColor = colour('line');
  Chart.defaults.font.family = style.fontFamily;
  for (const canvas of document.querySelectorAll('canvas')) {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, configOf(JSON.parse(canvas.dataset.chart ?? ''), colour));
  }
}

/** Print styles apply only after `beforeprint`, too late for a canvas. This class gives their width and colours now. */
function drawFor(medium: 'paper' | 'screen'): void {
  root.classList.toggle('paper', medium === 'paper');
  draw();
}

root.classList.add('drawn');
draw();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
addEventListener('beforeprint', () => drawFor('paper'));
addEventListener('afterprint', () => drawFor('screen'));
