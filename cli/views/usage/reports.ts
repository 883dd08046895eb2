import { counted } from '../../../core/kernel/text.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { spareMemory } from '../../../engines/usage/context/heap.ts';
import { countRequests } from '../../../engines/usage/sources/requests.ts';
import type { ReportScope } from '../../../engines/usage/sources/scope.ts';
import type { GroupingName } from '../../../engines/usage/stats/groupings.ts';
import { statsOf, type UsageStats } from '../../../engines/usage/stats/stats.ts';
import type { Sheet } from '../table.ts';
import { nothingFoundLines } from './sources.ts';
import { statsLines, statsSheet } from './stats.ts';

export interface StatsOptions {
  by: GroupingName;
  where: boolean;
  cache: boolean;
  pack?: string;
  compare?: string;
  'save-baseline'?: string;
  yes: boolean;
}

/** One answer in each of its forms. */
export interface StatsOutput {
  json: object;
  lines: string[];
  sheet: Sheet;
}

/** The totals, with the report that the options ask for. Only that report's code is loaded. */
export async function statsReport(scope: ReportScope, options: StatsOptions): Promise<StatsOutput> {
  const { stats, requests } = totalsFor(scope, options);
  const detail = await detailOf(scope, requests, options);
  const isEmpty = stats.totals.requests === 0 && options.pack === undefined && options.compare === undefined;
  const label =
    detail && stats.apiEquivalent && options['save-baseline'] === undefined
      ? ['On a subscription, dollars are API-equivalent.']
      : [];
  return {
    json: { ...stats, ...detail?.json },
    lines: isEmpty ? nothingFoundLines(scope) : [...(detail?.lines ?? statsLines(scope, stats)), ...label],
    sheet: detail?.sheet ?? statsSheet(stats),
  };
}

/** Only baselines keep the requests. The other reports read their own, and both sets would double the memory. */
function totalsFor(scope: ReportScope, options: StatsOptions): { stats: UsageStats; requests: RequestEvent[] } {
  if (options.where || options.cache || options.pack !== undefined) spareMemory(scope);
  const billed = countRequests(scope);
  const isBaseline = options.compare !== undefined || options['save-baseline'] !== undefined;
  return { stats: statsOf(scope, billed, options.by), requests: isBaseline ? billed.requests : [] };
}

async function detailOf(
  scope: ReportScope,
  requests: RequestEvent[],
  options: StatsOptions,
): Promise<(Omit<StatsOutput, 'sheet'> & Partial<StatsOutput>) | undefined> {
  if (options.where) {
    const history = await (await import('../../../engines/usage/context/history.ts')).readHistory(scope);
    const where = (await import('../../../engines/usage/stats/where.ts')).whereItGoes(scope, history);
    const { whereLines, whereSheet } = await import('./where.ts');
    return { json: { where }, lines: whereLines(where), sheet: whereSheet(where) };
  }
  if (options.cache) {
    const { readHistory } = await import('../../../engines/usage/context/history.ts');
    const { cacheHealth } = await import('../../../engines/usage/stats/cache-health.ts');
    const { cacheLines, cacheSheet } = await import('./cache.ts');
    const cache = cacheHealth(scope, await readHistory(scope, { requestsOnly: true }));
    return { json: { cache }, lines: cacheLines(cache), sheet: cacheSheet(cache) };
  }
  if (options.pack !== undefined) {
    const { packSaving } = await import('../../../engines/replay/recorded/pack-saving.ts');
    const { packSavingLines, packSavingSheet } = await import('./pack-saving.ts');
    const pack = await packSaving(scope, options.pack);
    return { json: { pack }, lines: packSavingLines(pack), sheet: packSavingSheet(pack) };
  }
  if (options.compare !== undefined) {
    const { compare } = await import('../../../engines/usage/stats/baseline.ts');
    const { comparisonLines, comparisonSheet } = await import('./comparison.ts');
    const comparison = compare(scope, options.compare, requests);
    return { json: { comparison }, lines: comparisonLines(comparison), sheet: comparisonSheet(comparison) };
  }
  const name = options['save-baseline'];
  if (name === undefined) return undefined;
  const { saveBaseline } = await import('../../../engines/usage/stats/baseline.ts');
  const sessions = saveBaseline(scope, name, requests, options.yes);
  const next = `Later, run: ${scope.context.command(`stats --compare ${name}`)}`;
  return {
    json: { baseline: { name, sessions } },
    lines: [`Saved "${name}", with ${counted(sessions, 'session')}.`, next],
  };
}
