import { type Rates, RELATIVE_RATES } from '../../../core/prices/usage.ts';
import { HOUR_MS } from '../../../core/time.ts';
import type { Caching } from '../../../core/wires/wire.ts';
import type { ArchiveRules } from '../settings.ts';
import type { BatchTerms } from './policy.ts';

/** A model with no known price, or a free one, is weighed at the usual proportions. */
export function termsOf(caching: Caching, known: Rates | undefined, rules: ArchiveRules): BatchTerms {
  const rates = known?.input ? known : RELATIVE_RATES;
  const cacheWrite = caching.lifetimeMs >= HOUR_MS ? rates.cacheWrite1h : rates.cacheWrite;
  const write = caching.lifetimeMs === 0 ? 1 : cacheWrite / rates.input;
  return { ...caching, rules, read: rates.cacheRead / rates.input, write };
}
