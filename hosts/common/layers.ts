import { readdirSync } from 'node:fs';
import * as v from 'valibot';
import { readIfPresent } from '../../core/system/files/read.ts';
import { decodeText } from '../../core/text/decode.ts';
import { lenient } from '../../core/text/validate.ts';

export const ASK_ADMINISTRATOR = 'Only the administrator of this machine can change that.';

export const names = lenient(v.array(v.string()));

/** Reads a host's config files, in the order given. One that cannot be read counts for nothing. */
export function readLayers<S extends v.GenericSchema<unknown, object>>(
  paths: readonly string[],
  parse: (text: string) => unknown,
  schema: S,
): (v.InferOutput<S> & { path: string })[] {
  return [...new Set(paths)].flatMap((path) => {
    try {
      const bytes = readIfPresent(path);
      return bytes ? [{ ...v.parse(schema, parse(decodeText(bytes))), path }] : [];
    } catch {
      return [];
    }
  });
}

/** A folder that cannot be read counts for nothing either. */
export function namesIn(folder: string, recursive = false): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' });
  } catch {
    return [];
  }
}

/** Whether a pattern in which `*` stands for any text is true of `name`. */
export function wildcardMatches(pattern: string, name: string): boolean {
  const source = pattern.split(/\*+/).map((part) => part.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`^${source.join('.*')}$`, 's').test(name);
}
