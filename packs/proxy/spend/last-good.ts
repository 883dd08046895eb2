import * as v from 'valibot';
import { readIfPresent } from '../../../core/system/files/read.ts';
import { replaceFile } from '../../../core/system/files/replace.ts';
import type { Home } from '../../../core/system/home.ts';
import { PACK } from '../name.ts';

const LastGoodSchema = v.object({
  /** By setting's key. */
  values: v.record(v.string(), v.unknown()),
  /** The lines of `config.toml` that spoke of limits. */
  lines: v.array(v.string()),
});

/** The spend settings as they last stood without a fault. They are on disk, so that a restart does not lift a limit. */
export type LastGood = v.InferOutput<typeof LastGoodSchema>;

function pathOf(home: Home): string {
  return home.folder('packs', PACK, 'limits.json');
}

export function readLastGood(home: Home): LastGood {
  try {
    return v.parse(LastGoodSchema, JSON.parse(String(readIfPresent(pathOf(home)))));
  } catch {
    // With none, a faulty limit counts as one that cannot be checked.
    return { values: {}, lines: [] };
  }
}

export function keepLastGood(home: Home, good: LastGood): void {
  try {
    home.ensure('packs', PACK);
    replaceFile(pathOf(home), JSON.stringify(good), { concurrent: true });
  } catch {
    // The settings that were just read hold all the same.
  }
}
