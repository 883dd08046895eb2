import { CONTAINER_KINDS, type Definition, type Range } from '../syntax/structure.ts';

/** A stretch of a file that is ranked as one: a declaration, a part of a long one, or what lies between two. */
export interface Chunk extends Range {
  file: number;
  /** About how many terms it has. */
  length: number;
}

const MAX_LINES = 60;
const PART_LINES = 30;
const SMALL_LINES = 2;

/** Cuts a file into ranges that do not overlap, at the edges of its declarations. */
export function rangesOf(lines: readonly string[], definitions: readonly Definition[]): Range[] {
  const cuts = new Set([1, lines.length + 1]);
  let wholeUntil = 0;
  for (const { startLine, endLine, kind } of definitions) {
    const size = endLine - startLine + 1;
    if (endLine <= wholeUntil || (size <= SMALL_LINES && kind !== 'function' && kind !== 'method')) continue;
    cuts.add(startLine).add(endLine + 1);
    if (size <= MAX_LINES && !CONTAINER_KINDS.has(kind)) wholeUntil = endLine;
  }
  const starts = [...cuts].filter((line) => line <= lines.length + 1).sort((a, b) => a - b);
  const isBlank = (line: number): boolean => !/\S/.test(lines[line - 1] ?? '');
  const ranges: Range[] = [];
  for (let at = 1; at < starts.length; at++) {
    let [startLine, last] = [starts[at - 1] as number, (starts[at] as number) - 1];
    while (last >= startLine && isBlank(last)) last--;
    while (startLine <= last && startLine < LINES) {
      if (isBlank(startLine)) {
        startLine++;
        continue;
      }
      let endLine = last;
      if (last - startLine >= MAX_LINES) {
        endLine = startLine + PART_LINES / 2;
        while (endLine < startLine + PART_LINES && !isBlank(endLine + 1)) endLine++;
      }
      ranges.push({ startLine, endLine });
      startLine = endLine + 1;
    }
  }
  return ranges;
}

// A chunk is packed into its row id, so a term's list of ids is all that ranking has to read.
const [LINES, SPANS, LENGTHS] = [2 ** 19, 64, 64];
export const IDS_PER_FILE = LINES * SPANS * LENGTHS;

export function idOf({ file, startLine, endLine, length }: Chunk): number {
  const size = Math.min(LENGTHS - 1, Math.round(2 * Math.sqrt(length)));
  return file * IDS_PER_FILE + (startLine * SPANS + endLine - startLine) * LENGTHS + size;
}

export function fileOfId(id: number): number {
  return Math.floor(id / IDS_PER_FILE);
}

export function lengthOfId(id: number): number {
  return ((id % LENGTHS) / 2) ** 2;
}

export function chunkOf(id: number): Chunk {
  const place = Math.floor((id % IDS_PER_FILE) / LENGTHS);
  const startLine = Math.floor(place / SPANS);
  return { file: fileOfId(id), startLine, endLine: startLine + (place % SPANS), length: lengthOfId(id) };
}
