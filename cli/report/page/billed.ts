/** The columns that every table of billed figures has. */
import { grouped } from '../../../core/kernel/text.ts';
import { contextOf } from '../../../core/prices/usage.ts';
import { hitRateOf, type Totals } from '../../../engines/usage/stats/totals.ts';
import { percent, tokens } from '../../views/figures.ts';
import { costCell } from '../../views/usage/stats.ts';

export const BILLED_HEADINGS = ['Requests', 'Tokens', 'Cached', 'Cost'];

export function billedCells(row: Totals): string[] {
  return [grouped(row.requests), tokens(allTokens(row)), percent(hitRateOf(row)), costCell(row)];
}

export function allTokens(row: Totals): number {
  return contextOf(row) + row.output;
}

export function hasPrices({ unpricedRequests, requests }: Totals): boolean {
  return unpricedRequests < requests;
}
