import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../core/files/digest.ts';
import type { Manifest } from '../core/installation/manifest.ts';
import { CARRIED_DIR, INDEX_FILE, type ReleaseIndex } from '../core/release/index.ts';
import { STAMP_ASSET, type Stamp } from '../core/runtime/stamp.ts';
import { TARGETS } from '../core/runtime/targets.ts';
import { bundleApp, bundleScript } from './bundle.ts';
import { filesBelow, writeInto } from './files.ts';
import { archivePacks } from './packs.ts';
import { NODE_VERSION, ROOT } from './project.ts';

export interface Dist {
  dir: string;
  stamp: Stamp;
  packs: Manifest[];
}

/** Writes all that a binary is made of, for every target: `entry.cjs`, `app/` and `native/`. */
export async function writeDist(dir: string, fields: Omit<Stamp, 'build'>): Promise<Dist> {
  const app = join(dir, 'app');
  const { chunks, metafile } = await bundleApp();
  for (const [name, code] of chunks) writeInto(app, name, code);
  writeInto(dir, 'metafile.json', JSON.stringify(metafile));
  writeInto(dir, 'entry.cjs', await bundleScript('build/loader.ts'));

  const packs = archivePacks(join(app, CARRIED_DIR), fields.version);
  const index: ReleaseIndex = { schemaVersion: 1, version: fields.version, packs };
  writeInto(join(app, CARRIED_DIR), INDEX_FILE, JSON.stringify(index));

  for (const target of TARGETS) {
    const prebuild = join(ROOT, 'node_modules/better-sqlite3/prebuilds', `${target.replace(/^win/, 'win32')}.node`);
    writeInto(dir, `native/${target}.node`, readFileSync(prebuild));
  }

  const parts = filesBelow(dir).filter((file) => file !== 'metafile.json');
  const digests = parts.map((file) => [file, digestOf(readFileSync(join(dir, file))).sha256]);
  const stamp = { ...fields, build: digestOf(JSON.stringify([fields, NODE_VERSION, digests])).sha256 };
  writeInto(app, STAMP_ASSET, JSON.stringify(stamp));
  return { dir, stamp, packs };
}
