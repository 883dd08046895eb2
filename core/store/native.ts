import { join } from 'node:path';
import { readIfPresent } from '../files/read.ts';
import { replaceFile } from '../files/replace.ts';
import type { Home } from '../installation/home.ts';
import { distDir, isSingleFile, readAsset, SQLITE_ASSET } from '../runtime/assets.ts';
import { runningTarget } from '../runtime/targets.ts';

let binding: object | undefined;

/** SQLite's addon. A library can only be loaded from a file, so the binary writes its copy to the data dir. */
export function sqliteBinding(home: Home): object {
  if (!binding) {
    const addon = { exports: {} };
    process.dlopen(addon, isSingleFile ? writeOut(home) : join(distDir(), 'native', `${runningTarget()}.node`));
    binding = addon.exports;
  }
  return binding;
}

function writeOut(home: Home): string {
  const embedded = readAsset(SQLITE_ASSET);
  const name = `sqlite-${runningTarget()}-${embedded.length}.node`;
  const path = home.folder('cache', name);
  // Loading a damaged library would crash the process, so the copy is compared every time.
  if (!readIfPresent(path)?.equals(embedded))
    replaceFile(join(home.ensure('cache'), name), embedded, { concurrent: true });
  return path;
}
