import type { HistoryPolicy } from '../../../core/packs/replay.ts';
import { contextOf, costOf } from '../../../core/prices/usage.ts';
import { cacheStates, freshRate, modelledCost } from '../context/cache.ts';
import type { Calibration } from '../context/calibration.ts';
import type { Conversation, Part } from '../context/conversation.ts';
import type { Weigh } from '../context/weights.ts';
import { type Change, Window } from './window.ts';

/** What the model writes to call `expand`. */
const EXPAND_CALL_TOKENS = 60;

export interface Treatment {
  changes?: ReadonlyMap<Part, Change>;
  policies?: readonly HistoryPolicy[];
  /** Tool schemas and other text at the head of every request. */
  standingBytes?: number;
}

export interface Meter {
  calibration: Calibration;
  weigh: Weigh;
}

export interface Simulated {
  /** In weights, which are dollars where the model has a price. */
  cost: number;
  costUsd: number;
  input: number;
  /** What it would add if every omission were fetched back. A lower rate adds its share of that. */
  fetchCost: number;
  fetchInput: number;
  omissions: number;
  /** Requests at which a policy changed history that was in the cache. */
  rewrites: number;
}

/** Prices a conversation under a treatment. The agent is taken to act as it did, at the times that it did. */
export function simulate(
  conversation: Conversation,
  treatment: Treatment,
  { calibration, weigh }: Meter,
): { total: Simulated; clearedAt: ReadonlyMap<Part, number> } {
  const { thread, turns, parts, startTokens } = conversation;
  const { changes, policies = [], standingBytes = 0 } = treatment;
  const deciders = policies.flatMap((policy) => policy.begin(thread) ?? []);
  const matters = (part: Part): boolean => changes?.has(part) || (deciders.length > 0 && part.call !== undefined);
  const arriving = Map.groupBy(
    parts.filter((part) => part.until > part.from && matters(part)),
    ({ from }) => from,
  );
  const prompted = new Set(parts.filter(({ kind }) => kind === 'user').map(({ from }) => from));
  let task = 0;
  const window = new Window();
  const total = { cost: 0, costUsd: 0, input: 0, fetchCost: 0, fetchInput: 0, omissions: 0, rewrites: 0 };

  for (const [index, state] of cacheStates(turns).entries()) {
    const { request, billed, compacted } = turns[index] as (typeof turns)[number];
    const { at, model, api, usage } = request;
    const { rates, priced } = weigh(request);
    const bytesPerToken = calibration.bytesPerToken(model);
    const standing = standingBytes / bytesPerToken;
    const sizeNow = (): number => Math.max(0, contextOf(usage) + standing + window.growthBefore());

    window.advance(index);
    for (const part of arriving.get(index) ?? []) window.add(part, changes?.get(part), bytesPerToken, task);
    if (prompted.has(index)) task += 1;

    let kept = state.cached;
    for (const decide of deciders) {
      const { idleMs, lifetimeMs } = state;
      const edit = decide({
        ...{ index, at, idleMs, compacted: compacted === 'all', model, api, rates, lifetimeMs, bytesPerToken },
        task,
        rereadTokens: 0,
        contextTokens: sizeNow(),
        startTokens: startTokens + standing,
        parts: window.views(standing),
      });
      const first = edit ? window.clear(edit, bytesPerToken) : Number.POSITIVE_INFINITY;
      if (first < kept) kept = edit?.keepsPrefix || !state.marked ? first : Math.min(first, startTokens);
    }
    if (!billed) continue;

    const context = sizeNow();
    const cached = kept === 0 ? 0 : Math.max(0, Math.min(context, kept + standing + window.growthBefore(kept)));
    const cost = modelledCost(usage, state, rates, context, cached);
    total.cost += cost;
    if (priced) total.costUsd += cost;
    total.input += context;
    if (kept < state.cached) total.rewrites += 1;

    // A fetch-back is one more request, and puts the whole original back for as long as its stub stays.
    const { omitted, fresh } = window;
    const rewritten = state.miss || kept < state.cached ? omitted : fresh.tokens;
    const carried = rewritten * freshRate(state, rates) + (omitted - rewritten) * rates.cacheRead;
    total.fetchCost +=
      (carried + fresh.omissions * (context * rates.cacheRead + EXPAND_CALL_TOKENS * rates.output)) / 1e6;
    total.fetchInput += omitted + fresh.omissions * context;
    total.omissions += fresh.omissions;
  }

  for (const { request } of conversation.asides.filter(({ billed }) => billed)) {
    const { rates, priced } = weigh(request);
    const cost = costOf(request.usage, rates);
    total.cost += cost;
    if (priced) total.costUsd += cost;
    total.input += contextOf(request.usage);
  }
  return { total, clearedAt: window.clearedAt };
}
