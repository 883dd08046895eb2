import { counted } from '../../../../core/kernel/text.ts';
import { type LineFilter, sizeOf } from '../filter.ts';

const MAX_BLOCK = 4;
/** Less than this is not worth a mark. */
const LEAST_SAVED = 80;

export const repeats: LineFilter = {
  name: 'repeats',
  summary: 'a line, or a block of up to four, that repeats the one before it',
  reads: ['output'],
  apply(lines) {
    if (!lines.some((_, at) => repeatAt(lines, at))) return undefined;
    const kept: string[] = [];
    let count = 0;
    for (let at = 0; at < lines.length; ) {
      const repeat = repeatAt(lines, at);
      if (!repeat) {
        kept.push(lines[at++] ?? '');
        continue;
      }
      const { block, times } = repeat;
      const what = block.length > 1 ? `last ${block.length} lines ` : '';
      kept.push(...block, `[${what}repeated ${counted(times, 'more time')}]`);
      count += times * block.length;
      at += (times + 1) * block.length;
    }
    return { lines: kept, omitted: { 'repeated line': count } };
  },
};

function repeatAt(lines: readonly string[], at: number): { block: string[]; times: number } | undefined {
  for (let length = 1; length <= MAX_BLOCK; length++) {
    if (at + length >= lines.length) break;
    if (lines[at + length] !== lines[at]) continue;
    let end = at + length;
    while (end < lines.length && lines[end] === lines[end - length]) end++;
    const times = Math.floor((end - at) / length) - 1;
    if (times < 1) continue;
    const block = lines.slice(at, at + length);
    if (times * sizeOf(block) >= LEAST_SAVED) return { block, times };
  }
  return undefined;
}
