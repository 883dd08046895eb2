import { statSync } from 'node:fs';
import type { Entries } from '../../../core/installation/manifest.ts';
import type { Stored } from '../../../core/installation/state.ts';
import { digestOfFile } from '../../../core/system/files/digest.ts';
import type { Home } from '../../../core/system/home.ts';

export function storedPath(home: Home, stored: Stored, entry = ''): string {
  return home.folder('artifacts', stored.id, entry);
}

/** What is wrong with a file, by hashing it again: `undefined` if nothing is. */
export async function damageTo(path: string, expected: Entries[string]): Promise<string | undefined> {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) return `${path} is missing`;
  if (expected.executable && process.platform !== 'win32' && !(stat.mode & 0o100)) return `${path} is not executable`;
  const matches = stat.size === expected.size && (await digestOfFile(path)).sha256 === expected.sha256;
  return matches ? undefined : `${path} is corrupt (its digest has changed)`;
}

export async function damageToStored(home: Home, stored: Stored): Promise<string | undefined> {
  for (const [entry, expected] of Object.entries(stored.entries)) {
    const damage = await damageTo(storedPath(home, stored, entry), expected);
    if (damage) return damage;
  }
  return undefined;
}
