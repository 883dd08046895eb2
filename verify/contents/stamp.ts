import * as v from 'valibot';
import type { Stamp } from '../../core/system/stamp.ts';
import { validateJson } from '../../core/text/validate.ts';

/** Strict, since the stamp is the one way for a setting to enter at build time. */
const StampSchema = v.strictObject({
  version: v.string(),
  build: v.string(),
  keys: v.array(v.string()),
  releaseUrl: v.optional(v.string()),
});

export function parseStamp(text: string): Stamp {
  return validateJson(StampSchema, text, "the binary's stamp");
}
