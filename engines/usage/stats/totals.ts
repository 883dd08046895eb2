import type { Prices } from '../../../core/prices/prices.ts';
import { contextOf, type Usage } from '../../../core/prices/usage.ts';
import { sum } from '../../../core/sum.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { ratio } from '../../statistics.ts';

/** Billed counts, as the providers reported them. */
export interface UsageTotals extends Usage {
  requests: number;
  /** Of the priced requests. `null` if there are requests and none has a price. */
  costUsd: number | null;
  unpricedRequests: number;
  /** Their fees are part of `costUsd`. */
  webSearches: number;
  /** The requests with no price of ours for which the host gave its own dollars, and that part of `costUsd`. */
  hostPricedRequests: number;
  hostCostUsd: number;
}

const NO_TOTALS = {
  ...{ requests: 0, input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 },
  ...{ costUsd: 0, unpricedRequests: 0, webSearches: 0, hostPricedRequests: 0, hostCostUsd: 0 },
};

export function totalsOf(requests: readonly RequestEvent[], prices: Prices): UsageTotals {
  const totals = { ...NO_TOTALS, requests: requests.length };
  for (const request of requests) {
    const { usage } = request;
    totals.input += usage.input;
    totals.cacheWrite += usage.cacheWrite;
    totals.cacheWrite1h += usage.cacheWrite1h;
    totals.cacheRead += usage.cacheRead;
    totals.output += usage.output;
    totals.webSearches += request.webSearches ?? 0;
    const cost = prices.costOf(request);
    if (cost !== undefined) totals.costUsd += cost;
    else if (request.hostUsd === undefined) totals.unpricedRequests += 1;
    else {
      totals.hostPricedRequests += 1;
      totals.hostCostUsd += request.hostUsd;
    }
  }
  totals.costUsd += totals.hostCostUsd;
  const isUnpriced = requests.length > 0 && totals.unpricedRequests === requests.length;
  return isUnpriced ? { ...totals, costUsd: null } : rounded(totals, 8);
}

/** The share of input tokens that were read from the cache. */
export function hitRateOf(usage: Usage): number {
  return ratio(usage.cacheRead, contextOf(usage));
}

/** The sum of rows, which spares a second pass over the requests. */
export function grandTotal(rows: readonly UsageTotals[]): UsageTotals & { costUsd: number } {
  const totals = { ...NO_TOTALS };
  for (const field of Object.keys(totals) as (keyof UsageTotals)[]) totals[field] = sum(rows, (row) => row[field] ?? 0);
  return rounded(totals, 6);
}

function rounded(totals: typeof NO_TOTALS, digits: number): typeof NO_TOTALS {
  const [costUsd, hostCostUsd] = [Number(totals.costUsd.toFixed(digits)), Number(totals.hostCostUsd.toFixed(digits))];
  return { ...totals, costUsd, hostCostUsd };
}
