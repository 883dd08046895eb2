// The money rule. Pure, so that `replay` prices the code that ships. Costs are in bytes at the price of uncached input.
import { sum } from '../../../core/sum.ts';
import type { History, ToolUse } from '../../../core/wires/history.ts';
import type { Caching } from '../../../core/wires/wire.ts';
import { type Candidate, type Cut, isFirstSight, keyOf, oldCount, type Rules, removedBy, stubbable } from './cuts.ts';
import { roomIn, spareBytes, toRestore, type Window } from './window.ts';

/** A rewrite is a bet that the conversation goes on. Beyond what was already saved, it may stake this share of the bill. */
const STAKE = 0.08;
/** The saving hardly depends on how often batches come, and each risks a miss. So they wait longer than the optimum. */
const PATIENCE = 4;
/** A rewrite has to be earned this many times over, since the agent will read some of what is left out again. */
const MARGIN = 2;
/** No warm cache is disturbed for less than this share of the prompt. */
const LEAST_GAIN = 0.02;
/** Providers promise a cache's lifetime as a minimum. */
const GRACE_MS = 60_000;

export interface Terms extends Caching {
  /** The prices of the cache, as shares of the price of uncached input. */
  read: number;
  write: number;
  rules: Rules;
  /** Absent where no host compacts by the usage that it is told. */
  window?: Window;
}

/** A conversation's running account. */
export interface Account {
  lastAt: number;
  /** The size of its last request, as the client sent it. */
  lastBytes: number;
  /** What its input would have cost without us. */
  billed: number;
  /** Net of rewrites and re-reads, so it can be negative. */
  saved: number;
  /** How often its cache has expired. */
  expiries?: number;
  /** How much the agent has read again of what was left out. */
  reread?: number;
}

/** What earlier batches decided for this history. */
export interface Standing {
  /** How many uses, from the first, are dealt with for good. The cache is anchored at the last of them. */
  settled: number;
  /** By `keyOf`. */
  cuts: ReadonlyMap<string, Cut>;
}

export interface Batch {
  settled: number;
  cuts: Candidate[];
  why: 'cache expired' | 'pays back';
  /** How much of the prompt, as it is sent, can still be read from the cache. */
  keptBytes: number;
  /** Within how many requests it should have earned its rewrite. */
  paysBackIn: number;
}

export interface Step {
  batch?: Batch;
  /** Cuts to undo, because the history is about to outgrow the window. */
  restore?: Cut[];
  /** Why there is no batch. */
  held?: string;
  /** Whether the cache is gone in any case. */
  cold: boolean;
  account: Account;
}

/** Decides for one request whether to leave out more. Without an `account`, the cache is taken to be warm. */
export function step(history: History, standing: Standing, terms: Terms, now: number, account?: Account): Step {
  const { read, write, window } = terms;
  const cold = terms.lifetimeMs === 0 || (account !== undefined && now - account.lastAt > terms.lifetimeMs + GRACE_MS);
  const cached = cold ? 0 : Math.min(account?.lastBytes ?? history.bytes, history.bytes);
  const inPlace = [...standing.cuts.values()];
  const archived = removedBy(inPlace.filter((cut) => !isFirstSight(cut)));
  const billed = (account?.billed ?? 0) + cached * read + (history.bytes - cached) * write;
  const saved = (account?.saved ?? 0) + archived * (cold ? write : read);
  const expiries = (account?.expiries ?? 0) + Number(cold);
  const after = (net: number): Step => ({
    cold,
    account: { lastAt: now, lastBytes: history.bytes, billed, saved: saved + net, expiries, reread: account?.reread },
  });
  const held = (why: string): Step => ({ ...after(0), held: why });
  const grown = history.bytes - (history.uses[0]?.callAt ?? 0);

  const room = window ? roomIn(window, history, inPlace) : Number.POSITIVE_INFINITY;
  if (window && room <= 0) {
    const restore = toRestore(window, history, inPlace);
    const full = held('the history nearly fills the window');
    if (restore.length === 0) return full;
    const rewrite = cold ? 0 : (grown - removedBy(inPlace) + removedBy(restore)) * (write - read);
    return { ...full, ...after(-rewrite - removedBy(restore) * (cold ? write : read)), restore };
  }

  // In mid-task the agent may still work from what an earlier task read, so only a free rewrite is reason to take that.
  const atBoundary = history.task > (history.uses.at(-1)?.task ?? history.task);
  const sieve = { ...terms.rules, doneTasks: atBoundary || cold ? history.task - 1 : 0 };
  const cuts = stubbable(history, standing.settled, sieve).filter(
    (cut) => (standing.cuts.get(keyOf(cut))?.left ?? Number.POSITIVE_INFINITY) > 2 * cut.left,
  );
  const gainOf = (cut: Cut): number => (standing.cuts.get(keyOf(cut))?.left ?? cut.bytes) - cut.left;
  const gain = sum(cuts, gainOf);
  if (gain < terms.rules.minBytes) return held('too little is old enough');
  const settled = Math.max(standing.settled, oldCount(history, standing.settled, sieve));

  // A conversation is expected to go on for as long again as it has run, or until it fills the window.
  const requestsLeft = history.turns * Math.min(1, room / grown);
  // To hide more than the window has to spare risks a rewrite that gives it all back. The fuller it is, the likelier.
  const spare = (window ? spareBytes(window.tokens) : 0) - removedBy(inPlace);
  const risksIt = spare >= 0 && gain > spare && terms.lifetimeMs > 0;
  const givingBack = risksIt ? (grown / (grown + room)) * grown * (write - read) : 0;
  if (cold) {
    if (gain * (write + read * requestsLeft) < givingBack) return held('it would soon have to be given back');
    return { ...after(gain * write), batch: { settled, cuts, why: 'cache expired', keptBytes: 0, paysBackIn: 0 } };
  }

  const sent = cached - removedBy(inPlace);
  if (gain < LEAST_GAIN * sent) return held('too small a gain to disturb the cache for');
  const anchor = history.uses[Math.max(0, standing.settled - 1)] as ToolUse;
  const earlier = history.uses.filter(({ resultAt }) => resultAt < anchor.callAt);
  const keptBytes = terms.keepsPrefix ? anchor.callAt - removedFrom(earlier, standing) : 0;
  const rewrite = Math.max(0, sent - gain - keptBytes) * (write - read);
  // From the cache's next expiry on, the same batch would be had for nothing.
  const horizon = Math.min(requestsLeft, history.turns / (1 + expiries));
  if (gain * read * horizon < MARGIN * rewrite + givingBack) return held('rewriting the cache would not pay back');
  // The young end of the history is rewritten by every batch, which is weighed against what waiting has cost.
  const young = Math.max(0, cached - (history.uses[settled]?.callAt ?? cached));
  const recurring = terms.keepsPrefix ? Math.min(young * (write - read), rewrite) : rewrite;
  const waited = sum(cuts, (cut) => gainOf(cut) * cut.overdue) * read >= recurring * PATIENCE;
  if (!waited && !atBoundary) return held('a later, larger batch is cheaper');
  if (rewrite > saved + STAKE * billed) return held('the rewrite would stake too much');
  const paysBackIn = rewrite > 0 ? Math.ceil((MARGIN * rewrite) / (gain * read)) : 0;
  return { ...after(gain * read - rewrite), batch: { settled, cuts, why: 'pays back', keptBytes, paysBackIn } };
}

/** Terms under which what was decided stands, and nothing more is old enough to go. */
export function holding(terms: Terms): Terms {
  return { ...terms, rules: { ...terms.rules, minBytes: Number.MAX_SAFE_INTEGER } };
}

function removedFrom(uses: readonly ToolUse[], { cuts }: Standing): number {
  const parts = ['input', 'result'] as const;
  return removedBy(uses.flatMap(({ call }) => parts.flatMap((part) => cuts.get(keyOf({ id: call.id, part })) ?? [])));
}
