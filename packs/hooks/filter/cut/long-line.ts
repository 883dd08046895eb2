import { headOf } from '../../../../core/kernel/text.ts';
import { isError } from '../error-lines.ts';
import { gapMark } from '../filter.ts';
import { canCompare, choose, type Limits } from './choose.ts';

const LONGEST_PIECE = 240;
/** A piece that stays takes this many on each side with it, to say what it is about. */
const AROUND = 8;

/** Words, with what ends them. Text without any is cut by length, and never in a character. */
function piecesOf(line: string): string[] {
  const pieces: string[] = [];
  for (const word of line.split(/(?<=[\s,;])(?![\s,;])/)) {
    for (let at = 0; at < word.length; at += pieces.at(-1)?.length ?? 0)
      pieces.push(headOf(word.slice(at, at + LONGEST_PIECE), LONGEST_PIECE));
  }
  return pieces;
}

/** Cuts a line that could never fit as if its words were lines, so that here too the odd one stays. */
export function cutLine(line: string, limits: Limits): { line: string; characters: number } {
  const pieces = piecesOf(line);
  if (!canCompare(pieces)) return { line, characters: 0 };
  const records = pieces.map((_, at) => ({ start: at, end: at + 1 }));
  const chosen = choose(pieces, records, pieces.map(isError), limits);
  const keep = [...chosen];
  for (const [at, stays] of chosen.entries()) {
    if (stays && (pieces[at]?.length ?? 0) < LONGEST_PIECE / 2)
      keep.fill(true, Math.max(0, at - AROUND), at + AROUND + 1);
  }
  let shown = '';
  let characters = 0;
  for (let at = 0; at < pieces.length; ) {
    let gap = 0;
    for (; at < pieces.length && !keep[at]; at++) gap += pieces[at]?.length ?? 0;
    shown += (gap > 0 ? gapMark({ character: gap }) : '') + (pieces[at++] ?? '');
    characters += gap;
  }
  return { line: shown, characters };
}
