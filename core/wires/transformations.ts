import * as v from 'valibot';
import { lenient } from '../text/validate.ts';
import { label } from './fields.ts';

/** Where a response lists what the provider did to the input before the model read it. */
export const inputTransformations = lenient(v.array(v.object({ reason: label })));

/** OpenAI's word for it, and Anthropic's. */
const CHANGED_PREFIX = ['prefix_mismatch', 'prefix_binding_mismatch'];

export function reportsChangedPrefix(transformations: v.InferOutput<typeof inputTransformations>): boolean {
  return transformations?.some(({ reason = '' }) => CHANGED_PREFIX.includes(reason)) ?? false;
}
