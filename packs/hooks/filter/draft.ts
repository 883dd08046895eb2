import { byteLength } from '../../../core/kernel/text.ts';
import { amounts, type FilteredCall, type LineFilter, type Omitted, sizeOf } from './filter.ts';
import type { Section } from './sections/section.ts';

/** Each filter that fires lengthens the notice by about this much. */
const WORTH_A_MENTION = 25;
/** A command hook compiles each pattern that it uses, which costs more than a section this short could save. */
const WORTH_A_LOOK = 120;

interface Firing {
  filter: LineFilter;
  saved: number;
  omitted: Omitted;
}

/** A section on its way through the filters. Each step gives a new draft, so one can be tried and set aside. */
export interface SectionDraft extends Section {
  firings: readonly Firing[];
}

export function filtered(draft: SectionDraft, filters: readonly LineFilter[], call: FilteredCall): SectionDraft {
  if (draft.kind === 'verbatim') return draft;
  let { lines, firings } = draft;
  let size = sizeOf(lines);
  for (const filter of filters) {
    if (size < WORTH_A_LOOK) break;
    const result = filter.reads.includes(draft.kind) ? filter.apply(lines, call) : undefined;
    if (!result) continue;
    const saved = size - sizeOf(result.lines);
    if (saved < WORTH_A_MENTION || !Object.values(result.omitted).some(Boolean)) continue;
    lines = result.lines;
    size -= saved;
    firings = [...firings, { filter, saved, omitted: result.omitted }];
  }
  return { kind: draft.kind, lines, firings };
}

export function bytesOf({ lines }: Section): number {
  return byteLength(lines.join('\n')) + 1;
}

/** The names of the filters that fired, the one that removed most first, and what they left out, for the notice. */
export function summaryOf(drafts: readonly SectionDraft[]): { fired: string[]; omitted: string } {
  const saved = new Map<string, number>();
  const counts = new Map<string, number>();
  for (const firing of drafts.flatMap(({ firings }) => firings)) {
    saved.set(firing.filter.name, (saved.get(firing.filter.name) ?? 0) + firing.saved);
    for (const [noun, count] of Object.entries(firing.omitted)) {
      if (count > 0) counts.set(noun, (counts.get(noun) ?? 0) + count);
    }
  }
  const fired = [...saved].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  return { fired, omitted: amounts(Object.fromEntries(counts)) };
}
