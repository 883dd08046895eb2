import type { ToolCall } from '../../../core/kernel/events.ts';
import type { Section } from './sections/section.ts';

/** How many of each thing were left out, by its name in the singular. It goes into the notice. */
export type Omitted = Record<string, number>;

export interface Shortened {
  lines: string[];
  omitted: Omitted;
}

export type Call = Pick<ToolCall, 'kind' | 'name' | 'subject'>;

export interface Filter {
  name: string;
  /** One line, for `filter --explain`. */
  summary: string;
  /** The kinds of section that it is given. */
  reads: readonly Section['kind'][];
  /** Takes linear time. The call is a hint only. A result that omits nothing is ignored. */
  apply(lines: readonly string[], call: Call): Shortened | undefined;
}

/** The lines for which `isNoise` is false, if at least `fewest` go. */
export function dropping(
  lines: readonly string[],
  noun: string,
  isNoise: (line: string, at: number) => boolean,
  fewest = 1,
): Shortened | undefined {
  const kept = lines.filter((line, at) => !isNoise(line, at));
  const count = lines.length - kept.length;
  return count >= fewest ? { lines: kept, omitted: { [noun]: count } } : undefined;
}

/** Rewrites each run of at least `fewest` neighbours that have the same key, where that makes the run shorter. */
export function rewritingRuns(
  lines: readonly string[],
  { noun, fewest }: { noun: string; fewest: number },
  keyOf: (line: string, at: number) => unknown,
  rewrite: (run: string[], start: number) => { lines: string[]; count: number } | undefined,
): Shortened | undefined {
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
