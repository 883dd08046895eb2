import * as v from 'valibot';
import { UsageError } from '../../../core/errors.ts';
import { PackNameSchema, VersionSchema } from '../../../core/installation/manifest.ts';

/** The arguments of a command that takes any number of packs. */
export function packNames(argv: readonly unknown[]): string[] {
  const wrong = argv.find((name) => !v.is(PackNameSchema, name));
  if (wrong !== undefined) {
    throw new UsageError(`"${wrong}" is not the name of a pack.`, {
      next: 'Names are in lower case; "plugin list" has them.',
    });
  }
  return [...new Set(argv.map(String))];
}

/** A version as users type it: `1.2.3`, `v1.2.3` or `latest`. */
export function versionFrom(typed: string): string {
  const version = typed.replace(/^v/, '');
  if (typed === 'latest' || v.is(VersionSchema, version)) return version;
  throw new UsageError(`"${typed}" is not a version.`, { next: 'Write one such as 1.2.3, or "latest".' });
}

export function packSpec(spec: string): { name: string; version?: string } {
  const at = spec.indexOf('@');
  return at === -1 ? { name: spec } : { name: spec.slice(0, at), version: versionFrom(spec.slice(at + 1)) };
}
