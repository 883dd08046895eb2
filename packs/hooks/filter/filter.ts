import type { ToolCall } from '../../../core/kernel/events.ts';
import { counted } from '../../../core/kernel/text.ts';
import type { Section } from './sections/section.ts';

/** How many of each thing were left out, by its name in the singular. It goes into the notice. */
export type Omitted = Record<string, number>;

export interface ShortenedLines {
  lines: string[];
  omitted: Omitted;
}

export type FilteredCall = Pick<ToolCall, 'kind' | 'name' | 'subject'>;

export interface LineFilter {
  name: string;
  /** One line, for `filter --explain`. */
  summary: string;
  /** The kinds of section that it is given. */
  reads: readonly Section['kind'][];
  /** Takes linear time. The call is a hint only. A result that omits nothing is ignored. */
  apply(lines: readonly string[], call: FilteredCall): ShortenedLines | undefined;
}

/** `3 matches`. The nouns of `Omitted` are all regular. */
export function amount(count: number, noun: string): string {
  return counted(count, noun, /(?:x|ch)$/.test(noun) ? `${noun}es` : undefined);
}

/** `3 passing tests, 1 runner line`. */
export function amounts(omitted: Omitted): string {
  return Object.entries(omitted)
    .flatMap(([noun, count]) => (count > 0 ? amount(count, noun) : []))
    .join(', ');
}

/** What stands where lines were. */
export function gapMark(omitted: Omitted): string {
  return `[${amounts(omitted)} left out]`;
}

/** Puts a mark in the place of each run of noise, unless the run is no longer than its mark. */
export function dropping(
  lines: readonly string[],
  noun: string,
  isNoise: (line: string, at: number) => boolean,
): ShortenedLines | undefined {
  return rewritingRuns(lines, { noun, fewest: 1 }, isNoise, (run) => ({
    lines: [gapMark({ [noun]: run.length })],
    count: run.length,
  }));
}

/** Rewrites each run of at least `fewest` neighbours that have the same key, where that makes the run shorter. */
export function rewritingRuns(
  lines: readonly string[],
  { noun, fewest }: { noun: string; fewest: number },
  keyOf: (line: string, at: number) => unknown,
  rewrite: (run: string[], start: number) => { lines: string[]; count: number } | undefined,
): ShortenedLines | undefined {
  if (lines.length < fewest) return undefined;
  const keys = lines.map(keyOf);
  if (!keys.some(Boolean)) return undefined;
  const kept: string[] = [];
  let copied = 0;
  let count = 0;
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    if (!keys[start]) continue;
    while (keys[end] === keys[start]) end++;
    if (end - start < fewest) continue;
    const run = lines.slice(start, end);
    const rewritten = rewrite(run, start);
    if (!rewritten || sizeOf(rewritten.lines) >= sizeOf(run)) continue;
    for (const line of lines.slice(copied, start).concat(rewritten.lines)) kept.push(line);
    copied = end;
    count += rewritten.count;
  }
  return copied > 0 ? { lines: kept.concat(lines.slice(copied)), omitted: { [noun]: count } } : undefined;
}

/** In UTF-16 units, which is close enough to compare two forms of one text. */
export function sizeOf(lines: readonly string[]): number {
  let size = lines.length;
  for (const line of lines) size += line.length;
  return size;
}
