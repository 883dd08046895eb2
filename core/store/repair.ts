import { existsSync, rmSync } from 'node:fs';
import { renameWhenFree } from '../system/files/rename.ts';
import type { Home } from '../system/home.ts';
import { connect, openDatabase } from './database.ts';
import type { KeptDatabase } from './kept-database.ts';
import { salvage, unlessDamaged } from './salvage.ts';

const PARTS = ['-wal', '-shm', ''];

/** Puts a sound database, with all that could be read, in place of a damaged one, which is moved to `aside`. */
export function repairDatabase(home: Home, kept: KeptDatabase, aside: string): void {
  const { path, schema } = kept;
  const remove = (file: string): void => {
    for (const part of PARTS) rmSync(file + part, { force: true });
  };
  if (!schema) {
    remove(path);
    return;
  }
  const draft = `${path}.repairing`;
  remove(draft);
  try {
    const fresh = openDatabase(home, draft, schema);
    const damaged = connect(home, path, { fileMustExist: true });
    try {
      // What others wrote from here on would stay behind in the old file.
      unlessDamaged(() => damaged.exec('BEGIN IMMEDIATE'));
      salvage(home, kept, damaged, fresh);
    } finally {
      fresh.close();
      damaged.close();
    }
    for (const part of PARTS) if (existsSync(path + part)) renameWhenFree(path + part, aside + part);
    renameWhenFree(draft, path);
  } finally {
    remove(draft);
  }
}
