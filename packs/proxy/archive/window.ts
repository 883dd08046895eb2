// A host compacts by the usage that it is told, which is that of the edited prompt. Left alone, its own history would
// outgrow the model's window, and the first request to go unedited, after `off`, a removal or a fault, would fail.
import type { History } from '../../../core/kernel/history.ts';
import { BYTES_PER_TOKEN } from '../../../core/wires/models.ts';
import { type Cut, isFirstSight, removedBy } from './cuts.ts';

/** From this share of the window on, the host has to see its history's true size. */
const NEARLY_FULL = 0.85;
/** No more is given back than fills this share. Hosts compact before it, or have room for it. */
const FULL = 0.92;
/** Hosts compact before the window is full, so this share of it can stay hidden for good. */
const SPARE = 0.06;

export interface ContextLimit {
  tokens: number;
  /** Of the prompt as it is sent, by the last bill. */
  bytesPerToken: number;
}

/** How many bytes of a history may be left out and never given back. */
export function spareBytes(windowTokens: number): number {
  return SPARE * windowTokens * BYTES_PER_TOKEN;
}

/** By how many bytes the history may still grow before it is nearly full without our edits. */
export function roomIn(window: ContextLimit, history: History, cuts: readonly Cut[]): number {
  const removed = removedBy(cuts);
  const tokens = (history.bytes - removed) / window.bytesPerToken + hiddenTokens(window, removed);
  return (NEARLY_FULL * window.tokens - tokens) * window.bytesPerToken;
}

/** The cuts to undo in a nearly full history: all that fit, newest first. */
export function toRestore(window: ContextLimit, history: History, cuts: readonly Cut[]): Cut[] {
  const removed = removedBy(cuts);
  if (hiddenTokens(window, removed) <= SPARE * window.tokens) return [];
  const order = new Map(history.uses.map(({ call }, at) => [call.id, at]));
  const placeOf = ({ id }: Cut): number => order.get(id) ?? 0;
  const archived = cuts.filter((cut) => !isFirstSight(cut)).sort((a, b) => placeOf(b) - placeOf(a));
  let free = FULL * window.tokens - (history.bytes - removed) / window.bytesPerToken;
  return archived.filter((cut) => {
    free -= hiddenTokens(window, removedBy([cut]));
    return free >= 0;
  });
}

/** Unbilled parts of a prompt, such as deferred tools, make its text look lighter than tool results are. */
function hiddenTokens({ bytesPerToken }: ContextLimit, bytes: number): number {
  return bytes / Math.min(bytesPerToken, BYTES_PER_TOKEN);
}
