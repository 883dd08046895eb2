import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { type Counted, subscriptionTest } from '../sources/requests.ts';
import type { Scope } from '../sources/scope.ts';
import { BLOCK_MS, blockStarts, GROUPINGS, type Grouping, type GroupingName } from './groupings.ts';
import { grandTotal, hitRateOf, type Totals, totalsOf } from './totals.ts';

export type Row = { key: string } & Totals;

export interface Stats {
  totals: Totals & { costUsd: number };
  by: GroupingName;
  rows: Row[];
  /** The first and last day with a request. */
  covers: { from: string; to: string } | null;
  deletedFiles: number;
  cacheHitRate: number;
  unpricedModels: Row[];
  /** Dollars are what the API would have charged, where a subscription paid for some of the requests. */
  apiEquivalent: boolean;
  /** The five-hour blocks of those requests. */
  blocks: (Row & { endsAt: string; active: boolean })[];
}

export function statsOf(
  scope: Scope,
  { requests, deletedFiles }: Omit<Counted, 'exports'>,
  by: GroupingName,
  now = Date.now(),
): Stats {
  const { period, prices } = scope;
  const rows = rowsOf(scope, requests, by);
  const totals = grandTotal(rows);
  const [first, last] = [requests[0], requests.at(-1)];
  const subscribed = requests.filter(subscriptionTest(scope));
  const startOf = blockStarts();
  const blocks = [...Map.groupBy(subscribed, GROUPINGS.block.keys(period))].map(([key, own]) => {
    const end = startOf(own[0] as RequestEvent) + BLOCK_MS;
    return { key, ...totalsOf(own, prices), endsAt: period.minuteOf(end), active: now < end };
  });
  const unpriced = totals.unpricedRequests === 0 ? [] : requests.filter((request) => !prices.ratesFor(request));
  return {
    totals,
    by,
    rows,
    covers: first && last ? { from: period.dayOf(first.at), to: period.dayOf(last.at) } : null,
    deletedFiles,
    cacheHitRate: hitRateOf(totals),
    unpricedModels: rowsOf(scope, unpriced, 'model'),
    apiEquivalent: subscribed.length > 0,
    blocks,
  };
}

export function rowsOf({ period, prices }: Scope, requests: readonly RequestEvent[], by: GroupingName): Row[] {
  const { keys, inTime }: Grouping = GROUPINGS[by];
  const rows = [...Map.groupBy(requests, keys(period))].map(([key, own]) => ({ key, ...totalsOf(own, prices) }));
  return inTime ? rows : rows.sort(dearestFirst);
}

export function dearestFirst(a: Totals, b: Totals): number {
  return (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.requests - a.requests;
}
