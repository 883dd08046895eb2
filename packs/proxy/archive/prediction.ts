import { grouped } from '../../../core/kernel/text.ts';
import type { Usage } from '../../../core/prices/usage.ts';
import type { BillCheck } from './trial.ts';

/** Providers cache in blocks, and nothing at all below a minimum. */
const SLACK_TOKENS = 4096;

/** What the bill for an edited request should say. */
export interface Prediction {
  /** Tokens that should be read from the cache. Absent where the client or the clock may have broken it. */
  cacheRead?: number;
  /** The share of those that has to be: a count taken from the last bill is exact, and one taken from bytes is not. */
  tolerance: number;
  /** Without a cache there is no more to get wrong than a refusal. */
  uncached: boolean;
}

export function compared(prediction: Prediction, usage: Usage): BillCheck | undefined {
  if (prediction.cacheRead === undefined) return prediction.uncached ? { is: 'agreement' } : undefined;
  const least = prediction.cacheRead * prediction.tolerance - SLACK_TOKENS;
  if (least <= 0) return undefined;
  if (usage.cacheRead >= least) return { is: 'agreement' };
  return { is: 'miss', detail: `${grouped(usage.cacheRead)} tokens read, ${grouped(prediction.cacheRead)} predicted` };
}
