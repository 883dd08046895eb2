import * as v from 'valibot';
import type { Setting } from '../../core/config/setting.ts';
import { ENCODINGS, type Encoding } from '../../core/tokens/count.ts';
import { MAX_BUDGET } from './requests.ts';

export const defaultBudget: Setting<number> = {
  key: 'graph.budget',
  description: 'Tokens of source that context returns when the call names no budget',
  schema: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MAX_BUDGET)),
  default: 2000,
  project: true,
};

export const encoding: Setting<Encoding> = {
  key: 'graph.encoding',
  description: `The vocabulary in which context counts its budget: ${ENCODINGS.join(' or ')}`,
  schema: v.picklist(ENCODINGS),
  default: 'o200k_base',
  project: true,
};

export const indexAtStart: Setting<boolean> = {
  key: 'graph.index_at_start',
  description: 'Index a git checkout when the agent starts in it, rather than at the first call',
  schema: v.boolean(),
  default: true,
  project: true,
};

export const hintLines: Setting<number> = {
  key: 'graph.hint_lines',
  description: 'Before the first whole read of a file with this many lines, a session gets one hint. 0 gives none',
  schema: v.pipe(v.number(), v.integer(), v.minValue(0)),
  default: 400,
  off: 0,
  project: true,
};

export const settings: readonly Setting[] = [defaultBudget, encoding, indexAtStart, hintLines];
