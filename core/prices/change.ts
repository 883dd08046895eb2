/** What a change to a prompt costs. Sizes are in any one unit, and costs in the price of that unit. */
import type { Rates } from './usage.ts';

/** What the model writes to fetch something back. */
export const FETCH_CALL_TOKENS = 60;

export interface CachePrices {
  read: number;
  /** Of what is not in the cache yet. */
  write: number;
}

/** `hourShare` of the writes are kept for an hour. With none, the provider caches by itself and charges no write. */
export function cachePrices(rates: Rates, hourShare?: number): CachePrices {
  const write =
    hourShare === undefined ? rates.input : hourShare * rates.cacheWrite1h + (1 - hourShare) * rates.cacheWrite;
  return { read: rates.cacheRead, write };
}

/** One request carries `size`, of which the cache holds `cached`. */
export function carryCost({ read, write }: CachePrices, size: number, cached: number): number {
  return cached * read + (size - cached) * write;
}

/** What it adds to write again what could have been read. */
export function rewriteCost({ read, write }: CachePrices, size: number): number {
  return size * (write - read);
}

/** One more request, such as a fetch-back or a summary: it reads the context from the cache and writes `output`. */
export function extraRequestCost(rates: Pick<Rates, 'cacheRead' | 'output'>, context: number, output: number): number {
  return context * rates.cacheRead + output * rates.output;
}
