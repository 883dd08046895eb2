import { counted } from '../../../core/kernel/text.ts';
import { ERROR_LINE, type Filter } from './filter.ts';

const LINES_AFTER_ERROR = 4;

function fitting(lines: readonly string[], bytes: number): number {
  let used = 0;
  const over = lines.findIndex((line) => {
    used += line.length + 1;
    return used > bytes;
  });
  return over === -1 ? lines.length : over;
}

export const headAndTail: Filter = {
  name: 'head-and-tail',
  apply(lines, maxBytes) {
    if (fitting(lines, maxBytes) === lines.length) return undefined;
    const head = fitting(lines, maxBytes * 0.4);
    const tail = lines.length - fitting(lines.toReversed(), maxBytes * 0.5);
    const kept: string[] = [];
    let keepUntil = head;
    let gap = 0;
    let dropped = 0;
    for (const [at, line] of lines.entries()) {
      if (ERROR_LINE.test(line)) keepUntil = Math.max(keepUntil, at + 1 + LINES_AFTER_ERROR);
      if (at >= keepUntil && at < tail) {
        gap++;
        dropped++;
        continue;
      }
      if (gap > 0) kept.push(`[${counted(gap, 'line')} left out]`);
      gap = 0;
      kept.push(line);
    }
    return dropped > 0 ? { lines: kept, omitted: counted(dropped, 'middle line') } : undefined;
  },
};
