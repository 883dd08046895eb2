import * as v from 'valibot';
import { UsageError } from '../../../core/errors.ts';
import { PackNameSchema } from '../../../core/installation/manifest.ts';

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
