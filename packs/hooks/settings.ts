import * as v from 'valibot';
import type { Setting } from '../../core/config/setting.ts';

export const maxBytes: Setting<number> = {
  key: 'hooks.filter.max_bytes',
  description: 'Output that is still longer after the other filters keeps only its head, its tail and its errors',
  schema: v.pipe(v.number(), v.integer(), v.minValue(500)),
  default: 8000,
  project: true,
};

export const settings: readonly Setting[] = [maxBytes];
