// What a publisher has committed about a release: the names it may hold, and its fingerprint.
import { join } from 'node:path';
import * as v from 'valibot';
import { readIfPresent } from '../../core/system/files/read.ts';
import { validateJson } from '../../core/text/validate.ts';

export const OUR_POLICY: string = import.meta.dirname;
export const ALLOWED_FILE = 'allowed.json';
export const FINGERPRINT_FILE = 'fingerprint.json';

const ReasonSchema = v.pipe(v.string(), v.trim(), v.nonEmpty('a reason is needed'));

/** Host names, settings and packages that the build gate would otherwise refuse. */
const AllowedSchema = v.array(v.strictObject({ reason: ReasonSchema, names: v.array(v.string()) }));

const FingerprintSchema = v.strictObject({
  /** Why it last changed. */
  reason: ReasonSchema,
  sharedBytes: v.number(),
  ownBytes: v.record(v.string(), v.number()),
  packages: v.array(v.string()),
  hosts: v.array(v.string()),
});

export type Fingerprint = v.InferOutput<typeof FingerprintSchema>;

function read<S extends v.GenericSchema>(
  schema: S,
  dir: string | undefined,
  file: string,
): v.InferOutput<S> | undefined {
  const text = dir && readIfPresent(join(dir, file))?.toString();
  return dir && text !== undefined ? validateJson(schema, text, join(dir, file)) : undefined;
}

export function readAllowed(dir: string | undefined): Set<string> {
  return new Set(read(AllowedSchema, dir, ALLOWED_FILE)?.flatMap(({ names }) => names));
}

export function readFingerprint(dir: string | undefined): Fingerprint | undefined {
  return read(FingerprintSchema, dir, FINGERPRINT_FILE);
}
