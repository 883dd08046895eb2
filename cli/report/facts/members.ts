import { basename, dirname } from 'node:path';
import type { RequestEvent, TranscriptEvent } from '../../../core/transcripts/events.ts';
import { RequestSet } from '../../../core/transcripts/request-set.ts';
import { exportReader } from '../../../engines/usage/sources/export.ts';
import type { ReportScope } from '../../../engines/usage/sources/scope.ts';
import { dearestFirst, type StatsRow } from '../../../engines/usage/stats/stats.ts';
import { totalsOf } from '../../../engines/usage/stats/totals.ts';

/** A row for each export, under its file's name. A request that several hold goes to the first, and counts once. */
export function memberRows(
  { prices }: ReportScope,
  requests: readonly RequestEvent[],
  paths: readonly string[],
): StatsRow[] {
  if (paths.length === 0) return [];
  const billed = new RequestSet();
  for (const request of requests) billed.add(request);
  const unclaimed = new Set(requests);
  const claim = (event: TranscriptEvent): RequestEvent[] => {
    const request = event.type === 'request' ? billed.billedAs(event) : undefined;
    return request && unclaimed.delete(request) ? [request] : [];
  };
  const namesakes = Map.groupBy(paths, (path) => basename(path));
  const rows = paths.map((path) => {
    const name = basename(path);
    const key = namesakes.get(name)?.length === 1 ? name : `${basename(dirname(path))}/${name}`;
    return { key, ...totalsOf([...exportReader.read(path)].flatMap(claim), prices) };
  });
  return rows.sort(dearestFirst);
}
