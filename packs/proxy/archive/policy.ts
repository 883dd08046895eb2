// The money rule. Pure, so that `replay` prices the code that ships. Costs are in bytes at the price of uncached input.
import { sum } from '../../../core/sum.ts';
import type { History, ToolUse } from '../../../core/wires/history.ts';
import type { Caching } from '../../../core/wires/wire.ts';
import { type Candidate, type Cut, clearable, keyOf, oldCount, type Rules, stubbable } from './cuts.ts';

/** A rewrite is a bet that the conversation goes on. Beyond what was already saved, it may stake this share of the bill. */
const STAKE = 0.08;
/** The saving hardly depends on how often batches come, and each risks a miss. So they wait longer than the optimum. */
const PATIENCE = 4;
/** No warm cache is disturbed for less than this share of the prompt. */
const LEAST_GAIN = 0.02;
/** Providers promise a cache's lifetime as a minimum. */
const GRACE_MS = 60_000;

export interface Terms extends Caching {
  /** Whether the provider clears, oldest first, because the history may not be edited. */
  bound: boolean;
  /** The prices of the cache, as shares of the price of uncached input. */
  read: number;
  write: number;
  rules: Rules;
}

/** A conversation's running account. */
export interface Account {
  lastAt: number;
  /** The size of its last request, as the client sent it. */
  lastBytes: number;
  /** What its input would have cost without us. */
  billed: number;
  /** Net of rewrites, so it can be negative. */
  saved: number;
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
}

export interface Step {
  batch?: Batch;
  /** Why there is no batch. */
  held?: string;
  /** Whether the cache is gone in any case. */
  cold: boolean;
  account: Account;
}

/** Decides for one request whether to leave out more. Without an `account`, the cache is taken to be warm. */
export function step(history: History, standing: Standing, terms: Terms, now: number, account?: Account): Step {
  const { read, write } = terms;
  const cold = terms.lifetimeMs === 0 || (account !== undefined && now - account.lastAt > terms.lifetimeMs + GRACE_MS);
  const cached = cold ? 0 : Math.min(account?.lastBytes ?? history.bytes, history.bytes);
  const billed = (account?.billed ?? 0) + cached * read + (history.bytes - cached) * write;
  const saved = (account?.saved ?? 0) + removedBy(standing.cuts.values()) * (cold ? write : read);
  const unchanged = { cold, account: { lastAt: now, lastBytes: history.bytes, billed, saved } };

  const cuts = (terms.bound ? clearable : stubbable)(history, standing.settled, terms.rules).filter(
    (cut) => (standing.cuts.get(keyOf(cut))?.left ?? Number.POSITIVE_INFINITY) > 2 * cut.left,
  );
  const gainOf = (cut: Cut): number => (standing.cuts.get(keyOf(cut))?.left ?? cut.bytes) - cut.left;
  const gain = sum(cuts, gainOf);
  if (gain < terms.rules.minBytes) return { ...unchanged, held: 'too little is old enough' };
  const settled = Math.max(standing.settled, oldCount(history, standing.settled, terms.rules));
  const taken = (why: Batch['why'], keptBytes: number, net: number): Step => ({
    batch: { settled, cuts, why, keptBytes },
    cold,
    account: { ...unchanged.account, saved: saved + net },
  });
  if (cold) return taken('cache expired', 0, gain * write);

  const sent = cached - removedBy(standing.cuts.values());
  if (gain < LEAST_GAIN * sent) return { ...unchanged, held: 'too small a gain to disturb the cache for' };
  const anchor = history.uses[Math.max(0, standing.settled - 1)] as ToolUse;
  const earlier = history.uses.filter(({ resultAt }) => resultAt < anchor.callAt);
  const keptBytes = terms.keepsPrefix ? anchor.callAt - removedFrom(earlier, standing) : 0;
  const rewrite = Math.max(0, sent - gain - keptBytes) * (write - read);
  // A conversation is expected to go on for as long again as it has run.
  const paysBack = gain * read * history.turns >= rewrite;
  // The young end of the history is rewritten by every batch, which is weighed against what waiting has cost.
  const young = Math.max(0, cached - (history.uses[settled]?.callAt ?? cached));
  const recurring = terms.keepsPrefix ? Math.min(young * (write - read), rewrite) : rewrite;
  const waited = sum(cuts, (cut) => gainOf(cut) * cut.overdue) * read >= recurring * PATIENCE;
  const affordable = rewrite <= saved + STAKE * billed;
  if (paysBack && waited && affordable) return taken('pays back', keptBytes, gain * read - rewrite);
  if (!paysBack) return { ...unchanged, held: 'rewriting the cache would not pay back' };
  return { ...unchanged, held: waited ? 'the rewrite would stake too much' : 'a later, larger batch is cheaper' };
}

export function removedBy(cuts: Iterable<Cut>): number {
  return sum([...cuts], ({ bytes, left }) => bytes - left);
}

function removedFrom(uses: readonly ToolUse[], { cuts }: Standing): number {
  const parts = ['input', 'result'] as const;
  return removedBy(uses.flatMap(({ call }) => parts.flatMap((part) => cuts.get(keyOf({ id: call.id, part })) ?? [])));
}
