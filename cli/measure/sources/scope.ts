import { Prices } from '../../../core/prices/prices.ts';
import { priceOverrides } from '../../../core/prices/setting.ts';
import type { Context } from '../../install/context.ts';
import { Sources } from './find.ts';
import { Period, type PeriodOptions } from './period.ts';

/** What a report is about, and what it is priced with. */
export interface Scope {
  context: Context;
  sources: Sources;
  period: Period;
  prices: Prices;
}

export async function openScope(context: Context, options: PeriodOptions & { path?: string[] } = {}): Promise<Scope> {
  const period = new Period(options);
  const prices = new Prices(context.config().get(priceOverrides));
  return { context, period, prices, sources: await Sources.find(context.env, options.path) };
}
