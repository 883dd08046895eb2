import type { PriceOverride, PriceOverrides } from '../config/price-settings.ts';
import { type Bands, ratesAt } from './bands.ts';
import type { Relative } from './family.ts';
import { type ModelId, undated } from './names.ts';
import { FAST_MODE, type Rates } from './usage.ts';

/** The user's price for a model: under its id as the host wrote it, or else under its maker's name. */
export function overrideFor(
  overrides: PriceOverrides,
  model: string,
  { name }: Pick<ModelId, 'name'>,
  mark = '',
): PriceOverride | undefined {
  const written = model.replace(FAST_MODE, '');
  const key = [written, undated(written), name, undated(name)]
    .map((candidate) => candidate + mark)
    .find((candidate) => Object.hasOwn(overrides, candidate));
  return key === undefined ? undefined : overrides[key];
}

export interface Completed {
  bands: Bands;
  /** The user gave no output price, and nothing suggests one. */
  lacksOutput: boolean;
  /** The model whose proportions filled in prices. `null` if none could, and the cache prices are that of input. */
  filledFrom?: string | null;
}

/**
 * Fills in what the user left out. Providers set cache prices as multiples of input, so those follow the user's input
 * price, in the proportions of `like`. Any other rate stays as it is listed.
 */
export function completed(given: PriceOverride, listed: Bands, like: Relative | undefined): Completed {
  const proportions = like && ratesAt(like.bands, 0);
  const fill = (list: Rates | undefined): Rates | undefined => {
    const input = given.input ?? list?.input;
    if (input === undefined) return undefined;
    const usual = (kind: keyof Rates): number | undefined => {
      if (given.input === undefined) return list?.[kind];
      return proportions?.input ? input * (proportions[kind] / proportions.input) : undefined;
    };
    const cacheWrite = given.cache_write ?? usual('cacheWrite') ?? input;
    const hasHourlyPrice = proportions !== undefined && proportions.cacheWrite1h !== proportions.cacheWrite;
    return {
      input,
      cacheWrite,
      cacheWrite1h: given.cache_write_1h ?? (hasHourlyPrice ? usual('cacheWrite1h') : undefined) ?? cacheWrite,
      cacheRead: given.cache_read ?? usual('cacheRead') ?? input,
      output: given.output ?? list?.output ?? usual('output') ?? 0,
    };
  };
  const bands = (listed.length > 0 ? listed : [{ above: -1, rates: undefined }]).flatMap(({ above, rates: list }) => {
    const rates = fill(list);
    return rates ? { above, rates } : [];
  });
  const leftOut = [given.cache_read, given.cache_write, given.output ?? listed[0]].includes(undefined);
  const isPartial = given.input !== undefined && leftOut;
  return {
    bands,
    lacksOutput: given.output === undefined && !like,
    filledFrom: isPartial ? (like?.name ?? null) : undefined,
  };
}
