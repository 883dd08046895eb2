import { cacheStates, freshRate } from './cache.ts';
import type { Conversation, Part } from './conversation.ts';
import type { Weigh } from './weights.ts';

export interface Carried {
  /** Tokens times the billed requests that carried them. */
  tokenTurns: number;
  /** On priced models. */
  costUsd: number;
}

export type Stretch = Pick<Part, 'from' | 'until' | 'tokens' | 'position'>;

/** What a stretch of the context cost: at the cache's price in each request that read it there, else at the full one. */
export function carrier({ turns }: Conversation, weigh: Weigh): (stretch: Stretch) => Carried {
  const rows = cacheStates(turns).map((state, at) => {
    const { request, billed } = turns[at] as (typeof turns)[number];
    const { rates, priced } = weigh(request);
    const perToken = priced ? 1e-6 : 0;
    return {
      billed,
      cached: request.usage.cacheRead,
      read: rates.cacheRead * perToken,
      fresh: freshRate(state, rates) * perToken,
    };
  });
  return ({ from, until, tokens, position }) => {
    const carried = { tokenTurns: 0, costUsd: 0 };
    for (let at = from; at < until; at++) {
      const row = rows[at];
      if (!row?.billed) continue;
      const read = Math.max(0, Math.min(tokens, row.cached - position));
      carried.tokenTurns += tokens;
      carried.costUsd += read * row.read + (tokens - read) * row.fresh;
    }
    return carried;
  };
}
