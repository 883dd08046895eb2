import { carryCost } from '../../../core/prices/change.ts';
import { cacheStates, pricesAt } from './cache.ts';
import type { ContextPart, ConversationOutline, RecordedTurn } from './conversation.ts';
import type { Weigh } from './weights.ts';

/** What it cost to have some text in the context. */
export interface Carried {
  /** Tokens times the billed requests that carried them. */
  tokenTurns: number;
  /** On priced models. */
  costUsd: number;
  /** The same, with unpriced models at their stand-in rates. For shares only. */
  weight: number;
}

export const noneCarried: Carried = { tokenTurns: 0, costUsd: 0, weight: 0 };

export function plus(a: Carried, b: Carried, times = 1): Carried {
  return {
    tokenTurns: a.tokenTurns + times * b.tokenTurns,
    costUsd: a.costUsd + times * b.costUsd,
    weight: a.weight + times * b.weight,
  };
}

type Stretch = Pick<ContextPart, 'from' | 'until' | 'tokens' | 'position'>;

/** What a stretch of the context cost: at the cache's price in each request that read it there, else at the full one. */
export function carrier({ turns }: ConversationOutline, weigh: Weigh): (stretch: Stretch) => Carried {
  const rows = cacheStates(turns).map((state, at) => {
    const { request, billed } = turns[at] as RecordedTurn;
    const { rates, priced } = weigh(request);
    return { billed, priced, cached: request.usage.cacheRead, prices: pricesAt(state, rates) };
  });
  return ({ from, until, tokens, position }) => {
    const carried = { ...noneCarried };
    for (let at = from; at < until; at++) {
      const row = rows[at];
      if (!row?.billed) continue;
      const read = Math.max(0, Math.min(tokens, row.cached - position));
      const cost = carryCost(row.prices, tokens, read) / 1e6;
      carried.tokenTurns += tokens;
      carried.weight += cost;
      if (row.priced) carried.costUsd += cost;
    }
    return carried;
  };
}
