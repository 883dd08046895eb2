/** The columns that every table of billed figures has. */
import { grouped } from '../../../core/kernel/text.ts';
import { contextOf } from '../../../core/prices/usage.ts';
import { hitRateOf, type UsageTotals } from '../../../engines/usage/stats/totals.ts';
import { percent, tokens } from '../../views/figures.ts';
import { costCell } from '../../views/usage/stats.ts';

export const BILLED_HEADINGS = ['Requests', 'Tokens', 'Cached', 'Cost'];

export function billedCells(row: UsageTotals): string[] {
  return [grouped(row.requests), tokens(allTokens(row)), percent(hitRateOf(row)), costCell(row)];
}

export function allTokens(row: UsageTotals): number {
  return contextOf(row) + row.output;
}

export function hasPrices({ unpricedRequests, requests }: UsageTotals): boolean {
  return unpricedRequests < requests;
}
