import { exportOf } from '../sources/export.ts';
import { countRequests } from '../sources/requests.ts';
import type { ReportScope } from '../sources/scope.ts';
import { rowsOf, type StatsRow } from './stats.ts';
import { totalsOf, type UsageTotals } from './totals.ts';

/** The aggregates are for whoever opens the file. Merging works from the rows below them. */
export function exportFor(scope: ReportScope): { totals: UsageTotals; days: StatsRow[]; models: StatsRow[] } {
  const { requests } = countRequests(scope);
  return exportOf(requests, {
    timezone: scope.period.timezone,
    totals: totalsOf(requests, scope.prices),
    days: rowsOf(scope, requests, 'day'),
    models: rowsOf(scope, requests, 'model'),
  });
}
