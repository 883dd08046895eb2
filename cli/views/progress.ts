import { sizeText } from '../../core/text/words.ts';
import type { Progress } from '../../engines/context.ts';

const BAR_WIDTH = 24;
const REDRAW_MS = 80;

/** One line on stderr that is redrawn and then erased. Without a terminal it prints nothing. */
export function terminalProgress(): Progress {
  let current: { label: string; total?: number; drawnAt: number } | undefined;
  const draw = (text: string): void => {
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
  };
  return {
    start(label, total) {
      current = { label, total, drawnAt: 0 };
      draw(`${label} ...`);
    },
    reach(bytes) {
      if (!current?.total || (bytes < current.total && Date.now() - current.drawnAt < REDRAW_MS)) return;
      current.drawnAt = Date.now();
      const bar = '#'.repeat(Math.round((BAR_WIDTH * bytes) / current.total)).padEnd(BAR_WIDTH, '-');
      draw(`${current.label} [${bar}] ${sizeText(bytes)} of ${sizeText(current.total)}`);
    },
    stop() {
      if (current) draw('');
      current = undefined;
    },
  };
}
