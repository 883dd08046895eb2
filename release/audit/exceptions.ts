import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { validateJson } from '../../core/text/validate.ts';

export const EXCEPTIONS_FILE: string = join(import.meta.dirname, 'exceptions.json');

const ExceptionSchema = v.strictObject({
  /** The last part of the advisory's URL, such as GHSA-xxxx-xxxx-xxxx. */
  advisory: v.pipe(v.string(), v.nonEmpty()),
  package: v.pipe(v.string(), v.nonEmpty()),
  reason: v.pipe(v.string(), v.trim(), v.nonEmpty('say why the advisory does not endanger users')),
  /** The last day on which it holds, in UTC. */
  expires: v.pipe(v.string(), v.isoDate('expected a date such as 2027-01-31')),
});

export type Exception = v.InferOutput<typeof ExceptionSchema>;

export function readExceptions(path = EXCEPTIONS_FILE): Exception[] {
  const next = 'Each exception has advisory, package, reason and expires.';
  return validateJson(v.array(ExceptionSchema), readFileSync(path, 'utf8'), path, next);
}
