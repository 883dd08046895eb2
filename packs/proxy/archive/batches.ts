// Decisions hold across requests, since each change to what was sent costs a rewrite of the provider's cache.
import type { History, ToolUse, UsePart } from '../../../core/kernel/history.ts';
import { HOUR_MS } from '../../../core/time.ts';
import type { Edits } from '../../../core/wires/wire.ts';
import { type Cut, keyOf } from './cuts.ts';

/** A conversation that has been idle this long may have outlived its originals in the archive. */
export const RENEW_AFTER_MS = 6 * HOUR_MS;

export interface StoredBatch {
  /**
   * The newest tool use when it was decided. It holds for every history that has this use, and for no other. So a
   * fork or a rewind gets the very prefix that was sent at that point.
   */
  since: string;
  settled: number;
  cuts: Cut[];
  /** Earlier cuts that are sent whole again from here on, by `keyOf`. */
  restored?: string[];
}

/** What earlier batches decided for one history. */
export interface CutsInPlace {
  /** How many uses, from the first, are dealt with for good. The cache is anchored at the last of them. */
  settled: number;
  /** The same before the latest batch. */
  settledBefore?: number;
  /** By `keyOf`. */
  cuts: Map<string, Cut>;
}

export function applyBatch(inPlace: CutsInPlace, { settled, cuts, restored = [] }: Omit<StoredBatch, 'since'>): void {
  if (settled > inPlace.settled) Object.assign(inPlace, { settledBefore: inPlace.settled, settled });
  for (const key of restored) inPlace.cuts.delete(key);
  if (restored.length > 0) Object.assign(inPlace, { settledBefore: 0, settled: 0 });
  for (const cut of cuts) inPlace.cuts.set(keyOf(cut), cut);
}

/** `filtered` are the replacements made at first sight. A stub takes the place of one, and gives it back if restored. */
export function cutsInPlace(
  { uses }: History,
  batches: readonly StoredBatch[],
  filtered: readonly Cut[] = [],
): CutsInPlace {
  const byId = new Map(uses.map((use) => [use.call.id, use]));
  // A host may trim its own history. What it sends now is then not what we archived.
  const isUnchanged = ({ id, part, bytes }: Cut): boolean => bytes === byId.get(id)?.[`${part}Bytes`];
  const inPlace: CutsInPlace = { settled: 0, cuts: new Map() };
  for (const { settled, cuts, restored } of batches.filter(({ since }) => byId.has(since))) {
    applyBatch(inPlace, { settled: settled <= uses.length ? settled : 0, cuts: cuts.filter(isUnchanged), restored });
  }
  return { ...inPlace, cuts: new Map([...filtered.map((cut) => [keyOf(cut), cut] as const), ...inPlace.cuts]) };
}

/** Each cut that has been sent, with its use in this history. */
export function sentCuts(
  { uses }: History,
  { cuts }: CutsInPlace,
): { use: ToolUse; part: UsePart; text: string; archiveId?: string }[] {
  const byId = new Map(uses.map((use) => [use.call.id, use]));
  return [...cuts.values()].flatMap(({ id, part, text, archiveId }) =>
    text === undefined ? [] : { use: byId.get(id) as ToolUse, part, text, archiveId },
  );
}

/** `moving` keeps the former anchor as well, for the request that reads the cache there and writes it at the new one. */
export function editsOf(history: History, inPlace: CutsInPlace, moving: boolean): Edits {
  const { settled, settledBefore = 0 } = inPlace;
  const anchors = (moving ? [settledBefore, settled] : [settled]).flatMap((count) => history.uses[count - 1] ?? []);
  return { replace: sentCuts(history, inPlace), anchors };
}
