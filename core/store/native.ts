import { statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { ToolkitError } from '../errors.ts';
import { distDir, isSingleFile, readAsset, SQLITE_ASSET } from '../system/assets.ts';
import { readIfPresent } from '../system/files/read.ts';
import { replaceFile } from '../system/files/replace.ts';
import type { Home } from '../system/home.ts';
import { readStamp } from '../system/stamp.ts';
import { runningTarget } from '../system/targets.ts';

const ADDON_NAPI = 10;

let binding: object | undefined;

/** SQLite's addon. A library can only be loaded from a file, so the binary writes its copy to the data dir. */
export function sqliteBinding(home: Home): object {
  if (!binding) {
    // The library runs on its importer's Node, and an older one would crash on the addon.
    if (Number(process.versions.napi) < ADDON_NAPI) throw new ToolkitError('SQLite needs Node 22.14 or later');
    const addon = { exports: {} };
    const file = isSingleFile ? writeOut(home) : join(distDir(), 'native', `${runningTarget()}.node`);
    // Read once, as the addon loads. A `file:` name is the only way to open a database without writing beside it.
    process.env.SQLITE_USE_URI = '1';
    process.dlopen(addon, file);
    delete process.env.SQLITE_USE_URI;
    binding = addon.exports;
  }
  return binding;
}

/** Our copy is dated to this, so one that anything has written to since is known without reading it. */
const SEAL = new Date('2000-01-01T00:00:00Z');

function writeOut(home: Home): string {
  const embedded = readAsset(SQLITE_ASSET);
  const path = home.folder('cache', `sqlite-${readStamp().build}-${runningTarget()}.node`);
  const stat = statSync(path, { throwIfNoEntry: false });
  // Loading a damaged library would crash the process.
  if (stat?.size !== embedded.length || stat.mtimeMs !== SEAL.getTime()) {
    home.ensure('cache');
    const differs = (): boolean => !readIfPresent(path)?.equals(embedded);
    // Another process may write and load it meanwhile, and Windows never replaces a loaded library.
    if (differs()) replaceFile(path, embedded, { concurrent: true, proceed: differs });
    utimesSync(path, SEAL, SEAL);
  }
  return path;
}
