import type { ModelPrice } from '@pydantic/genai-prices';
import type { Rates } from './usage.ts';

/** Rates from the longest context down: the first whose `above` is passed applies to the whole request. */
export type Bands = { above: number; rates: Rates }[];

/** Where a provider lists no cache price, it bills those tokens as input. */
export function bandsOf(price: ModelPrice | undefined): Bands {
  if (price?.input_mtok === undefined) return [];
  const starts = Object.values(price).flatMap((rate) =>
    typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : [],
  );
  return [...new Set([-1, ...starts])]
    .sort((a, b) => b - a)
    .map((above) => {
      const rateOf = (kind: string): number | undefined => {
        const rate = price[`${kind}_mtok`];
        return typeof rate === 'object'
          ? (rate.tiers.findLast(({ start }) => start <= above)?.price ?? rate.base)
          : rate;
      };
      const input = rateOf('input') ?? 0;
      const cacheWrite = rateOf('cache_write') ?? input;
      const cacheWrite1h = rateOf('cache_write_1h') ?? cacheWrite;
      const cacheRead = rateOf('cache_read') ?? input;
      return { above, rates: { input, cacheWrite, cacheWrite1h, cacheRead, output: rateOf('output') ?? 0 } };
    });
}

export function ratesAt(bands: Bands, context: number): Rates | undefined {
  for (const band of bands) if (context > band.above) return band.rates;
  return undefined;
}

export function ratesFrom(rateOf: (kind: keyof Rates) => number): Rates {
  return {
    input: rateOf('input'),
    cacheWrite: rateOf('cacheWrite'),
    cacheWrite1h: rateOf('cacheWrite1h'),
    cacheRead: rateOf('cacheRead'),
    output: rateOf('output'),
  };
}

export function scaled(bands: Bands, factor: number): Bands {
  return bands.map(({ above, rates }) => ({ above, rates: ratesFrom((kind) => rates[kind] * factor) }));
}
