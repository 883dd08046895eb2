import { cell, dim, type Line, span } from './line.ts';

const RISING = ' ▁▂▃▄▅▆▇█';
const WIDENING = ' ▏▎▍▌▋▊▉█';
const STEPS = 8;
const WIDEST_COLUMN = 8;

/** In eighths of a cell. Whatever is above zero shows. */
function eighthsOf(value: number, most: number, cells: number): number {
  return value > 0 ? Math.max(1, Math.round((value / most) * cells * STEPS)) : 0;
}

function glyph(glyphs: string, eighths: number, at: number): string {
  return glyphs.charAt(Math.max(0, Math.min(STEPS, eighths - at * STEPS)));
}

/** One column for each value, as wide as there is room for. There must be no more values than `width`. */
export function sparkline(values: readonly number[], width: number, height: number): Line[] {
  const most = Math.max(...values);
  const each = Math.min(WIDEST_COLUMN, Math.floor(width / values.length));
  const gap = each > 1 ? ' ' : '';
  return Array.from({ length: height }, (_, row) => {
    const columns = values.map((value) => glyph(RISING, eighthsOf(value, most, height), height - 1 - row));
    return [span(columns.map((column) => column.repeat(each - gap.length) + gap).join(''), 'accent')];
  });
}

export interface Bar {
  label: string;
  value: number;
  figure: string;
}

/** The first `height` bars, or one fewer and a count of the rest. */
export function bars(all: readonly Bar[], width: number, height: number): Line[] {
  const shown = all.length > height ? all.slice(0, Math.max(1, height - 1)) : all;
  const most = Math.max(...shown.map(({ value }) => value));
  const figures = Math.max(...shown.map(({ figure }) => figure.length));
  const labels = Math.min(Math.max(...shown.map(({ label }) => label.length)), Math.round(width * 0.52));
  const cells = Math.max(1, width - labels - figures - 2);
  const rows = shown.map(({ label, value, figure }) => {
    const eighths = eighthsOf(value, most, cells);
    const bar = Array.from({ length: cells }, (_, at) => glyph(WIDENING, eighths, at)).join('');
    return [...cell(label, labels), span(` ${bar} `, 'accent'), span(figure.padStart(figures))];
  });
  return shown === all ? rows : [...rows, [dim(`and ${all.length - shown.length} more`)]].slice(0, height);
}
