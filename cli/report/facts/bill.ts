import { contextOf, costOf, type Usage } from '../../../core/prices/usage.ts';
import { sum } from '../../../core/sum.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { countRequests } from '../../../engines/usage/sources/requests.ts';
import type { ReportScope } from '../../../engines/usage/sources/scope.ts';
import { rowsOf, type StatsRow, statsOf, type UsageStats } from '../../../engines/usage/stats/stats.ts';
import { memberRows } from './members.ts';
import { type Timeline, timelineOf } from './timeline.ts';

export const LONG_CONTEXT = 100_000;

const DEAREST_SESSIONS = 6;
const NO_USAGE: Usage = { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };
const KINDS: Record<string, (keyof Usage)[]> = {
  'Cache reads': ['cacheRead'],
  'Cache writes': ['cacheWrite', 'cacheWrite1h'],
  'Uncached input': ['input'],
  Output: ['output'],
};

/** What the providers' own counts say. Transcripts and exports both hold these. */
export interface Bill {
  stats: UsageStats;
  sessions: number;
  timeline: Timeline;
  hosts: StatsRow[];
  projects: StatsRow[];
  members: StatsRow[];
  kinds: { name: string; tokens: number; costUsd: number }[];
  /** What the context beyond `LONG_CONTEXT` cost at the least, which is as cache reads. */
  longContext: { requests: number; costUsd: number };
}

export interface DearSession {
  row: StatsRow;
  requests: RequestEvent[];
}

/** Only the dearest sessions' requests outlive this, since the history that is read next holds its own. */
export function billOf(scope: ReportScope): { bill: Bill; dearest: DearSession[] } {
  const counted = countRequests(scope);
  const { requests } = counted;
  const stats = statsOf(scope, counted, 'model');
  const sessions = rowsOf(scope, requests, 'session');
  const costAs = (request: RequestEvent, usage: Partial<Usage>): number => {
    const rates = scope.prices.ratesFor(request);
    return rates ? costOf({ ...NO_USAGE, ...usage }, rates) : 0;
  };
  const long = requests.filter(({ usage, isSum }) => !isSum && contextOf(usage) > LONG_CONTEXT);
  const bill = {
    stats,
    sessions: sessions.length,
    timeline: timelineOf(scope, requests, stats.rows),
    hosts: rowsOf(scope, requests, 'host'),
    projects: rowsOf(scope, requests, 'project'),
    members: memberRows(scope, requests, counted.exports),
    kinds: Object.entries(KINDS).map(([name, fields]) => ({
      name,
      tokens: stats.totals[fields[0] as keyof Usage],
      costUsd: sum(requests, (request) =>
        costAs(request, Object.fromEntries(fields.map((field) => [field, request.usage[field]]))),
      ),
    })),
    longContext: {
      requests: long.length,
      costUsd: sum(long, (request) => costAs(request, { cacheRead: contextOf(request.usage) - LONG_CONTEXT })),
    },
  };
  const dearest = sessions
    .slice(0, DEAREST_SESSIONS)
    .map((row) => ({ row, requests: requests.filter(({ thread }) => thread.session === row.key) }));
  return { bill, dearest };
}
