import type { Prices } from '../../../core/prices/prices.ts';
import { type Rates, RELATIVE_RATES } from '../../../core/prices/usage.ts';
import { sum } from '../../../core/sum.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';

export type Weigh = (request: RequestEvent) => { rates: Rates; priced: boolean };

/**
 * A share of the bill needs a weight for every request. An unpriced model gets the usual proportions, at the mean
 * input price of the others. It then counts in shares, and never in dollars.
 */
export function weigher(prices: Prices, requests: readonly RequestEvent[]): Weigh {
  const known = requests.flatMap((request) => prices.ratesFor(request)?.input ?? []);
  const scale = sum(known, (rate) => rate) / known.length || 1;
  const standIn = Object.fromEntries(
    Object.entries(RELATIVE_RATES).map(([kind, rate]) => [kind, rate * scale]),
  ) as Rates;
  return (request) => {
    const rates = prices.ratesFor(request);
    return { rates: rates ?? standIn, priced: rates !== undefined };
  };
}
