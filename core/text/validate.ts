import * as v from 'valibot';
import { messageOf, ToolkitError } from '../errors.ts';

/** A field of another type than expected counts as absent, and costs no other field. */
export const lenient = <S extends v.GenericSchema>(schema: S) => v.fallback(v.optional(schema), undefined);

/** A table that a person wrote, where a misspelt key would otherwise be passed over without a word. */
export function strictTable<Entries extends v.ObjectEntries>(entries: Entries) {
  return v.strictObject(entries, ({ expected, received }) => {
    if (expected === 'never') return `there is no such key. The keys are ${Object.keys(entries).join(', ')}`;
    return expected === 'Object' ? `expected a table, and got ${received}` : 'it is missing';
  });
}

/** Checks outside data. The error names `what` was read and the first field that is wrong. */
export function validate<S extends v.GenericSchema>(
  schema: S,
  data: unknown,
  what: string,
  next?: string,
): v.InferOutput<S> {
  const result = v.safeParse(schema, data, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const field = v.getDotPath(issue);
  throw new ToolkitError(`${what} is not valid${field ? ` at ${field}` : ''}: ${issue.message}`, { next });
}

export function validateJson<S extends v.GenericSchema>(
  schema: S,
  text: string,
  what: string,
  next?: string,
): v.InferOutput<S> {
  let data: unknown;
  try {
    data = JSON.parse(text.replace(/^\uFEFF+/, ''));
  } catch (cause) {
    throw new ToolkitError(`${what} is not valid JSON: ${messageOf(cause)}`, { next, cause });
  }
  return validate(schema, data, what, next);
}
