import * as v from 'valibot';
import type { Setting } from '../../core/config/setting.ts';
import type { Holdout } from '../../core/session/holdout.ts';

export const holdoutShare: Setting<number> = {
  key: 'compact.holdout',
  description: 'The share of conversations that are not folded, to compare the others with. With 0, all are folded',
  schema: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
  default: 0.1,
  project: false,
};

export const foldHoldout: Holdout = { pack: 'compact', feature: 'fold', share: holdoutShare, treated: 'folded' };

export const deferEnabled: Setting<boolean> = {
  key: 'compact.defer.enabled',
  description: 'Keep built-in tools that you rarely use out of the starting prompt, until the agent loads them',
  schema: v.boolean(),
  default: true,
  project: true,
};

export const settings: readonly Setting[] = [holdoutShare, deferEnabled];
