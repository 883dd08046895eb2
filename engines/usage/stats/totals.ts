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

export function totalsOf(requests: readonly RequestEvent[], prices: Prices): UsageTotals {
  const totals = { requests: requests.length, input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };
  let [costUsd, unpricedRequests, webSearches, hostPricedRequests, hostCostUsd] = [0, 0, 0, 0, 0];
  for (const request of requests) {
    const { usage } = request;
    totals.input += usage.input;
    totals.cacheWrite += usage.cacheWrite;
    totals.cacheWrite1h += usage.cacheWrite1h;
    totals.cacheRead += usage.cacheRead;
    totals.output += usage.output;
    webSearches += request.webSearches ?? 0;
    const cost = prices.costOf(request);
    if (cost !== undefined) costUsd += cost;
    else if (request.hostUsd === undefined) unpricedRequests += 1;
    else {
      hostPricedRequests += 1;
      hostCostUsd += request.hostUsd;
    }
  }
  const isUnpriced = unpricedRequests > 0 && unpricedRequests === requests.length;
  return {
    ...totals,
    costUsd: isUnpriced ? null : Number((costUsd + hostCostUsd).toFixed(8)),
    unpricedRequests,
    webSearches,
    hostPricedRequests,
    hostCostUsd: Number(hostCostUsd.toFixed(8)),
  };
}

/** The share of input tokens that were read from the cache. */
export function hitRateOf(usage: Usage): number {
  return ratio(usage.cacheRead, contextOf(usage));
}

/** The sum of rows, which spares a second pass over the requests. */
export function grandTotal(rows: readonly UsageTotals[]): UsageTotals & { costUsd: number } {
  const of = (field: keyof UsageTotals): number => sum(rows, (row) => row[field] ?? 0);
  return {
    requests: of('requests'),
    input: of('input'),
    cacheWrite: of('cacheWrite'),
    cacheWrite1h: of('cacheWrite1h'),
    cacheRead: of('cacheRead'),
    output: of('output'),
    costUsd: Number(of('costUsd').toFixed(6)),
    unpricedRequests: of('unpricedRequests'),
    webSearches: of('webSearches'),
    hostPricedRequests: of('hostPricedRequests'),
    hostCostUsd: Number(of('hostCostUsd').toFixed(6)),
  };
}
