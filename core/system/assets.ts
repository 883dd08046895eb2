import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The loader gives this to bundled code. It is absent when the source runs directly. */
declare const DIST_DIR: string | undefined;

const sea = process.getBuiltinModule('node:sea');

export const SQLITE_ASSET = 'sqlite.node';

export const isSingleFile: boolean = sea.isSea();

export const isBundled: boolean = typeof DIST_DIR === 'string';

/** Where the build's files are, when they are not inside the binary. */
export function distDir(): string {
  return typeof DIST_DIR === 'string' ? DIST_DIR : join(import.meta.dirname, '../../dist');
}

/** A file of `dist/app`, which the single-file binary embeds under the same name. */
export function readAsset(name: string): Buffer {
  return isSingleFile ? Buffer.from(sea.getRawAsset(name) as ArrayBuffer) : readFileSync(join(distDir(), 'app', name));
}
