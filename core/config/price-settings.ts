import * as v from 'valibot';
import { UsageError } from '../errors.ts';
import type { Setting } from './setting.ts';

const RateSchema = v.pipe(v.number(), v.finite(), v.minValue(0));

const OverrideSchema = v.strictObject(
  {
    input: v.optional(RateSchema),
    output: v.optional(RateSchema),
    cache_read: v.optional(RateSchema),
    cache_write: v.optional(RateSchema),
    cache_write_1h: v.optional(RateSchema),
  },
  'expected input, output, cache_read, cache_write or cache_write_1h. A name with a dot needs quotes: [prices."gpt-5.5"]',
);

export type PriceOverride = v.InferOutput<typeof OverrideSchema>;
export type PriceOverrides = Record<string, PriceOverride>;

export const priceOverrides: Setting<PriceOverrides> = {
  key: 'prices',
  description: 'Dollars per million tokens by model: input, output, cache_read, cache_write and cache_write_1h',
  schema: v.record(v.string(), OverrideSchema),
  default: {},
  project: false,
};

/** One rate of one model, for a key such as `prices.gpt-5.5.input`. The model may stand in quotes. */
export function rateSetting(key: string): Setting<number> | undefined {
  if (!key.startsWith(`${priceOverrides.key}.`)) return undefined;
  const [, , model, kind = ''] = /^prices\.(["']?)([^"]+)\1\.(\w+)$/.exec(key) ?? [];
  const kinds = Object.keys(OverrideSchema.entries);
  if (model === undefined || !kinds.includes(kind))
    throw new UsageError(`"${key}" names no price.`, {
      next: `Use prices.MODEL.KIND, where KIND is one of ${kinds.join(', ')}.`,
    });
  const description = `Dollars per million ${kind} tokens of ${model}`;
  return { key: `prices."${model}".${kind}`, description, schema: RateSchema, default: Number.NaN, project: false };
}

export const billingPlan: Setting<'auto' | 'api' | 'subscription'> = {
  key: 'stats.plan',
  description: 'How you pay: api, subscription, or auto to go by the transcripts and logins',
  schema: v.picklist(['auto', 'api', 'subscription']),
  default: 'auto',
  project: false,
};
