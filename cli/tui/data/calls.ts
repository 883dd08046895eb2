import { stripVTControlCharacters } from 'node:util';
import { headOf } from '../../../core/kernel/text.ts';
import type { TraceEntry } from '../../../core/store/trace-entry.ts';
import { traceRulesOf } from '../../../core/store/trace-rules.ts';
import type { Context } from '../../../engines/context.ts';
import { openIfPresent } from '../../../engines/store.ts';

const MOST_LINES = 20_000;
const MOST_CHARACTERS = 2000;
const SUBJECTS_KEPT = 20_000;

export type CallRow = TraceEntry & { subject?: string };

/** A subject lies in the entry's compressed text, and never changes. */
const subjects = new Map<string, string | undefined>();

/** Newest first. `isKept` is false while `trace.keep` has the trace turned off. */
export function calls(
  context: Context,
  query: { limit: number; notable: boolean },
): { list: CallRow[]; isKept: boolean } {
  if (subjects.size > SUBJECTS_KEPT) subjects.clear();
  // The store is not held open, so that a purge or a repair in another terminal is seen.
  using store = openIfPresent(context);
  const list = store?.trace.recent(query).map((entry) => {
    const key = `${entry.id} ${entry.at}`;
    if (!subjects.has(key)) subjects.set(key, store.trace.comparison(entry).subject?.slice(0, MOST_CHARACTERS));
    return { ...entry, subject: subjects.get(key) };
  });
  return { list: list ?? [], isKept: traceRulesOf(context.config()).keep !== 'nothing' };
}

export interface Side {
  /** `isOnlyHere` marks a line that the other side lacks. */
  lines: { text: string; isOnlyHere: boolean }[];
  totalLines: number;
  bytes: number;
}

export interface Sides {
  original?: Side;
  given?: Side;
}

/** Colours are dropped, to leave the text readable. Other controls become visible marks where lines are drawn. */
function linesOf(text: string): string[] {
  return text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => stripVTControlCharacters(headOf(line, MOST_CHARACTERS)).replaceAll('\t', '    '));
}

/** The original beside all that the model was given for it. Looking is not counted as an expand. */
export function sides(context: Context, { id }: { id: number; at: number }): Sides {
  using store = openIfPresent(context);
  const [entry] = store?.trace.recent({ id }) ?? [];
  if (!store || !entry) return {};
  const { original, given, context: added } = store.trace.comparison(entry);
  const parts = [given, added].filter((part) => part !== undefined);
  const got = parts.length > 0 ? parts.join('\n') : undefined;
  return { original: sideOf(original, got), given: sideOf(got, original) };
}

function sideOf(own: string | undefined, other: string | undefined): Side | undefined {
  if (own === undefined) return undefined;
  const all = linesOf(own);
  const theirs = other === undefined ? undefined : new Set(linesOf(other));
  const lines = all.slice(0, MOST_LINES).map((text) => ({ text, isOnlyHere: theirs?.has(text) === false }));
  return { lines, totalLines: all.length, bytes: Buffer.byteLength(own) };
}
