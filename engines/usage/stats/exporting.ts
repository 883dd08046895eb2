import { exportOf } from '../sources/export.ts';
import { countRequests } from '../sources/requests.ts';
import type { Scope } from '../sources/scope.ts';
import { type Row, rowsOf } from './stats.ts';
import { type Totals, totalsOf } from './totals.ts';

/** The aggregates are for whoever opens the file. Merging works from the rows below them. */
export function exportFor(scope: Scope): { totals: Totals; days: Row[]; models: Row[] } {
  const { requests } = countRequests(scope);
  return exportOf(requests, {
    timezone: scope.period.timezone,
    totals: totalsOf(requests, scope.prices),
    days: rowsOf(scope, requests, 'day'),
    models: rowsOf(scope, requests, 'model'),
  });
}
