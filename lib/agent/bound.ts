import { byteLength, counted, startWithin } from '../../core/kernel/text.ts';

/** Room for the line that marks the gap, and for the notice twice: a cut is made only if it saves more than its notice. */
export const NOTICE_ROOM = 400;
const GAP = '\n[...]\n';
const NEWLINE = 0x0a;

/** Both ends of `text` within `bytes`, each cut at a line's end if one is near. */
export function endsWithin(text: string, bytes: number): { text: string; omitted: string } {
  const all = Buffer.from(text);
  const half = Math.max(0, Math.floor(Math.min(bytes - GAP.length, all.length) / 2));
  const [lineEnd, lineStart] = [all.lastIndexOf(NEWLINE, half), all.indexOf(NEWLINE, all.length - half) + 1];
  const headEnd = lineEnd > half / 2 ? lineEnd : byteLength(startWithin(text, half));
  let tailStart = lineStart > 0 && all.length - lineStart > half / 2 ? lineStart : all.length - half;
  while (((all[tailStart] ?? 0) & 0xc0) === 0x80) tailStart++;
  return {
    text: `${all.toString('utf8', 0, headEnd)}${GAP}${all.toString('utf8', tailStart)}`,
    omitted: `${counted(tailStart - headEnd, 'byte')} in the middle`,
  };
}
