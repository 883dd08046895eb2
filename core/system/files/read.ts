import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../errors.ts';

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): Buffer | undefined {
  return unlessMissing(() => readFileSync(path));
}

export function listIfPresent(dir: string): string[] {
  return unlessMissing(() => readdirSync(dir)) ?? [];
}

/** All below `dir` but the folders that it `enters`. Node's recursive listing would follow links, even in a circle. */
export function listBelow(dir: string, enters = (entry: Dirent): boolean => entry.isDirectory()): Dirent[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) =>
    enters(entry) ? listBelow(join(dir, entry.name), enters) : entry,
  );
}
