import { byteLength, counted, headOf } from '../../../../core/kernel/text.ts';
import { errorsWithDetail, isWarning } from '../error-lines.ts';
import type { Filter, Shortened } from '../filter.ts';
import { holdsHunk } from '../sections/hunks.ts';

const PIECE = 240;
/** The search's own message, as in `grep: src: Permission denied`. */
const COMPLAINT = /^(?:[a-z]*grep|rg|ag|fatal|error|bash|zsh|sh): /;
/** Shares of the limit. Errors come first, but never take all of it from the start and the real end. */
const WARNINGS_SHARE = 0.2;
const ENDS_SHARE = 0.4;

/** A line that could never fit is cut in pieces, at a space or a comma where there is one, and never in a character. */
function piecesOf(line: string): string[] {
  const pieces: string[] = [];
  for (let at = 0; at < line.length; ) {
    const most = headOf(line.slice(at, at + PIECE), PIECE);
    const end = Math.max(most.lastIndexOf(' '), most.lastIndexOf(',')) + 1;
    const piece = end > PIECE / 2 && at + PIECE < line.length ? most.slice(0, end) : most;
    pieces.push(piece);
    at += piece.length;
  }
  return pieces;
}

/** Lines, and pieces of lines. `continues` holds the places of those that do not start a line. */
function unitsOf(lines: readonly string[], longest: number): { units: readonly string[]; continues: Set<number> } {
  const continues = new Set<number>();
  if (!lines.some((line) => line.length > longest)) return { units: lines, continues };
  const units: string[] = [];
  for (const line of lines) {
    for (const [at, piece] of (line.length > longest && !holdsHunk(line) ? piecesOf(line) : [line]).entries()) {
      if (at > 0) continues.add(units.length);
      units.push(piece);
    }
  }
  return { units, continues };
}

function choose(units: readonly string[], limit: number, keepsErrors: boolean): boolean[] {
  const keep = keepsErrors ? errorsWithDetail(units) : units.map((unit) => COMPLAINT.test(unit));
  const cost = (at: number): number => byteLength(units[at] ?? '') + 1;
  let used = 0;
  let forWarnings = keepsErrors ? limit * WARNINGS_SHARE : 0;
  for (const [at, unit] of units.entries()) {
    if (!keep[at] && unit.length > 8 && forWarnings > unit.length && isWarning(unit)) {
      keep[at] = true;
      forWarnings -= cost(at);
    }
    keep[at] ||= holdsHunk(unit);
    if (keep[at]) used += cost(at);
  }
  const forEnds = Math.max(limit * 0.9 - used, limit * ENDS_SHARE);
  const fill = (from: number, step: number, bytes: number): void => {
    for (let at = from, left = bytes; at >= 0 && at < units.length; at += step) {
      if (!keep[at]) left -= cost(at);
      if (left < 0 && at !== from) return;
      keep[at] = true;
    }
  };
  fill(0, 1, forEnds * 0.45);
  fill(units.length - 1, -1, forEnds * 0.55);
  return keep;
}

function cut(lines: readonly string[], limit: number, keepsErrors: boolean): Shortened {
  const { units, continues } = unitsOf(lines, Math.max(limit / 4, PIECE));
  const keep = choose(units, limit, keepsErrors);
  const kept: string[] = [];
  const omitted = { 'middle line': 0, character: 0 };
  for (let at = 0; at < units.length; ) {
    const start = at++;
    if (!keep[start]) {
      let characters = units[start]?.length ?? 0;
      let inLine = continues.has(start);
      for (; at < units.length && !keep[at]; at++) {
        characters += units[at]?.length ?? 0;
        inLine ||= continues.has(at);
      }
      inLine ||= continues.has(at);
      const count = inLine ? characters : at - start;
      omitted[inLine ? 'character' : 'middle line'] += count;
      kept.push(`[${counted(count, inLine ? 'character' : 'line')} left out]`);
    } else if (continues.has(start) && keep[start - 1]) kept[kept.length - 1] += units[start] ?? '';
    else kept.push(units[start] ?? '');
  }
  return { lines: kept, omitted };
}

export const HEAD_AND_TAIL = {
  name: 'head-and-tail',
  summary: 'the middle of output that is still too long; each error stays, with its detail',
};

/** Among search results "error" is only a word of some file, so none is kept for it. */
export function headAndTail(limit: number): Filter[] {
  return [
    { ...HEAD_AND_TAIL, reads: ['output'], apply: (lines) => cut(lines, limit, true) },
    { ...HEAD_AND_TAIL, reads: ['matches'], apply: (lines) => cut(lines, limit, false) },
  ];
}
