import { calcPrice, type ModelPrice } from '@pydantic/genai-prices';
import { DAY_MS } from '../time.ts';
import type { PriceOverrides } from './setting.ts';
import { SUPPLEMENT } from './supplement.ts';
import { contextOf, costOf, FAST_MODE, type Rates, type Usage } from './usage.ts';

/** The bundled data set, and the day on which that version was published. */
export const PRICE_LIST = { source: '@pydantic/genai-prices', version: '0.1.13', date: '2026-10-15' } as const;

export interface Priceable {
  model: string;
  /** The provider, such as `anthropic`. If it has no price for the model, the model's maker is asked. */
  api?: string;
  tier?: string;
  at: number;
  usage: Usage;
}

/** Rates from the longest context down: the first whose `above` is passed applies to the whole request. */
type Bands = { above: number; rates: Rates }[];

/** List prices on the day of each request, with the user's overrides. The data is large: import this lazily. */
export class Prices {
  private readonly overrides: PriceOverrides;
  private readonly found = new Map<string, Bands>();
  private latest: { day: number; model: string; api?: string; tier?: string; bands: Bands } | undefined;

  constructor(overrides: PriceOverrides = {}) {
    this.overrides = overrides;
  }

  /** `undefined` for a model with no known price. */
  ratesFor({ model, api, tier, at, usage }: Priceable): Rates | undefined {
    const day = Math.floor(at / DAY_MS);
    // Requests come in runs on one model, and naming each would cost more than pricing it.
    if (
      this.latest?.day !== day ||
      this.latest.model !== model ||
      this.latest.api !== api ||
      this.latest.tier !== tier
    ) {
      const key = `${day} ${api} ${tier} ${model}`;
      const bands =
        this.found.get(key) ?? bandsOf(this.overridden(model) ?? listed(model, api, tier, new Date(day * DAY_MS)));
      this.found.set(key, bands);
      this.latest = { day, model, api, tier, bands };
    }
    const { bands } = this.latest;
    const context = contextOf(usage);
    for (const band of bands) if (context > band.above) return band.rates;
    return undefined;
  }

  /** Dollars, or `undefined` for a model with no known price. */
  costOf(request: Priceable): number | undefined {
    const rates = this.ratesFor(request);
    return rates && costOf(request.usage, rates);
  }

  private overridden(model: string): ModelPrice | undefined {
    const name = [model, model.replace(/-\d{8}$/, '')].find((candidate) => Object.hasOwn(this.overrides, candidate));
    if (name === undefined) return undefined;
    return Object.fromEntries(Object.entries(this.overrides[name] ?? {}).map(([kind, rate]) => [`${kind}_mtok`, rate]));
  }
}

function listed(
  model: string,
  providerId: string | undefined,
  tier: string | undefined,
  timestamp: Date,
): ModelPrice | undefined {
  // The list would give it the price of the standard speed.
  if (model.endsWith(FAST_MODE)) return undefined;
  const when = { timestamp, priceContext: tier ? { service_tier: tier } : undefined };
  const found = (providerId && calcPrice({}, model, { providerId, ...when })) || calcPrice({}, model, when);
  return found?.model_price ?? SUPPLEMENT.get(model.replace(/-\d{4}-?\d\d-?\d\d$/, ''));
}

function bandsOf(price: ModelPrice | undefined): Bands {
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
