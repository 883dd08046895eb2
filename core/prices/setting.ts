import * as v from 'valibot';
import type { Setting } from '../config/setting.ts';

const rate = v.pipe(v.number(), v.finite(), v.minValue(0));

const OverrideSchema = v.strictObject(
  {
    input: rate,
    output: rate,
    cache_read: v.optional(rate),
    cache_write: v.optional(rate),
    cache_write_1h: v.optional(rate),
  },
  'expected input, output and optional cache rates. A name with a dot needs quotes: [prices."gpt-5.5"]',
);

export type PriceOverrides = Record<string, v.InferOutput<typeof OverrideSchema>>;

export const priceOverrides: Setting<PriceOverrides> = {
  key: 'prices',
  description: 'Dollars per million tokens by model: input, output, cache_read, cache_write and cache_write_1h',
  schema: v.record(v.string(), OverrideSchema),
  default: {},
  project: false,
};

export const billingPlan: Setting<'auto' | 'api' | 'subscription'> = {
  key: 'stats.plan',
  description: 'How you pay: api, subscription, or auto to go by the transcripts and logins',
  schema: v.picklist(['auto', 'api', 'subscription']),
  default: 'auto',
  project: false,
};
