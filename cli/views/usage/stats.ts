import { counted, grouped } from '../../../core/kernel/text.ts';
import { PRICE_LIST } from '../../../core/prices/prices.ts';
import { contextOf } from '../../../core/prices/usage.ts';
import type { ReportScope } from '../../../engines/usage/sources/scope.ts';
import type { StatsRow, UsageStats } from '../../../engines/usage/stats/stats.ts';
import { dollars, percent, tokens } from '../figures.ts';
import { type Sheet, sheetOf, table } from '../table.ts';
import { shortPath, wrap } from '../text.ts';
import { NO_LOCAL_USAGE, unpricedLines } from './sources.ts';

const LATEST_BLOCKS = 5;
const HEADINGS = ['Requests', 'Input', 'C.write', 'C.read', 'Output', 'Cost'];

export function costCell({ costUsd, unpricedRequests }: Pick<StatsRow, 'costUsd' | 'unpricedRequests'>): string {
  if (costUsd === null) return 'unpriced';
  return unpricedRequests > 0 ? `>${dollars(costUsd).replace('<', '')}` : dollars(costUsd);
}

export function totalCell(totals: UsageStats['totals']): string {
  return costCell({ ...totals, costUsd: totals.unpricedRequests === totals.requests ? null : totals.costUsd });
}

function cellsOf(row: StatsRow): string[] {
  return [
    shortPath(row.key),
    grouped(row.requests),
    ...[row.input, row.cacheWrite, row.cacheRead, row.output].map(tokens),
    costCell(row),
  ];
}

/** What the dollars hold besides tokens at list prices. */
function priceNotes({ totals, hostPricedModels, partialPrices, fromSums }: UsageStats): string[] {
  const summed = contextOf(fromSums) + fromSums.output;
  const hostPriced = hostPricedModels.map(({ key }) => key).join(', ');
  return [
    hostPriced &&
      `${dollars(totals.hostCostUsd)} is the host's own figure, for want of a list price for ${hostPriced}.`,
    totals.webSearches > 0 ? `This includes ${counted(totals.webSearches, 'web search', 'web searches')}.` : '',
    summed > 0
      ? `${tokens(summed)} tokens are known only from the hosts' totals, and count as ${counted(fromSums.requests, 'request')}.`
      : '',
    ...partialPrices.map(({ model, filledFrom }) =>
      filledFrom === null
        ? `Your price for ${model} lacks cache_read or cache_write, and it is of no known family, so those tokens are charged as input.`
        : `What your price for ${model} leaves out follows the proportions of ${filledFrom}.`,
    ),
  ].filter(Boolean);
}

export function statsLines({ period, sources }: ReportScope, stats: UsageStats): string[] {
  const { totals, by, rows, covers, deletedFiles, apiEquivalent, blocks } = stats;
  const total = cellsOf({ key: 'Total', ...totals }).with(-1, totalCell(totals));
  const heading = by === 'api' ? 'API' : by.charAt(0).toUpperCase() + by.slice(1);
  const active = blocks
    .filter((block) => block.active)
    .map(({ key, endsAt }) => `The block from ${key} is open until ${endsAt.slice(-5)}.`);
  const latest = [['Latest 5-hour blocks', ...HEADINGS], ...blocks.slice(-LATEST_BLOCKS).map(cellsOf)];
  const notes = [
    `Billed tokens from ${covers?.from} to ${covers?.to} (${period.timezone}), at list prices of ${PRICE_LIST.supplement}.`,
    apiEquivalent
      ? 'On a subscription, dollars are API-equivalent: what the API would have charged, not what you paid.'
      : '',
    `${percent(stats.cacheHitRate)} of input was read from the cache.`,
    ...priceNotes(stats),
    deletedFiles > 0 ? `This includes ${counted(deletedFiles, 'transcript')} that the hosts have since deleted.` : '',
    sources.isDefault ? NO_LOCAL_USAGE : '',
  ];
  return [
    ...table([[heading, ...HEADINGS], ...rows.map(cellsOf), total], { keep: by === 'project' ? 'end' : 'start' }),
    ...(blocks.length > 0 && by !== 'block' ? ['', ...table(latest)] : []),
    '',
    ...wrap([...active, ...notes].filter(Boolean).join(' ')),
    ...unpricedLines(
      stats.unpricedModels.map(({ key, requests }) => `${key} (${counted(requests, 'request')})`),
      'Their tokens are counted, and the dollars leave them out.',
    ),
  ];
}

export function statsSheet({ by, rows }: UsageStats): Sheet {
  const columns = [
    'requests',
    'input',
    'cacheWrite',
    'cacheWrite1h',
    'cacheRead',
    'output',
    'costUsd',
    'unpricedRequests',
    'webSearches',
    'hostCostUsd',
  ] as const;
  return sheetOf(rows, ['key', ...columns]).with(0, [by, ...columns]);
}
