import { cachePrices } from '../../../core/prices/change.ts';
import { type Rates, RELATIVE_RATES } from '../../../core/prices/usage.ts';
import { HOUR_MS } from '../../../core/time.ts';
import type { Caching } from '../../../core/wires/wire.ts';
import type { ArchiveRules } from '../settings.ts';
import type { BatchTerms } from './policy.ts';

/** A model with no known price, or a free one, is weighed at the usual proportions. */
export function termsOf(caching: Caching, known: Rates | undefined, rules: ArchiveRules): BatchTerms {
  const rates = known?.input ? known : RELATIVE_RATES;
  const { lifetimeMs } = caching;
  const { read, write } = cachePrices(rates, lifetimeMs === 0 ? undefined : Number(lifetimeMs >= HOUR_MS));
  return {
    ...caching,
    rules,
    read: read / rates.input,
    write: write / rates.input,
    output: rates.output / rates.input,
  };
}
