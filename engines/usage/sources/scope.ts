import { priceOverrides } from '../../../core/config/price-settings.ts';
import { Prices } from '../../../core/prices/prices.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import type { Context } from '../../context.ts';
import { Sources } from './find.ts';
import { Period, type PeriodOptions } from './period.ts';
import { wireRequests } from './wire-requests.ts';

/** What a report is about, and what it is priced with. */
export interface ReportScope {
  context: Context;
  sources: Sources;
  period: Period;
  prices: Prices;
  /** What packs saw billed on the wire. None for a report on a path. */
  onWire: readonly RequestEvent[];
}

export async function openScope(
  context: Context,
  options: PeriodOptions & { path?: string[] } = {},
): Promise<ReportScope> {
  const period = new Period(options);
  const prices = new Prices(context.config().get(priceOverrides));
  const sources = await Sources.find(context.env, options.path);
  return { context, period, prices, sources, onWire: sources.isDefault ? await wireRequests(context) : [] };
}
