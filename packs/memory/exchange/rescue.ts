import { existsSync } from 'node:fs';
import { connect, type Database, openDatabase } from '../../../core/store/database.ts';
import { damageIn, isDamage } from '../../../core/store/kept-database.ts';
import { salvage, unlessDamaged } from '../../../core/store/salvage.ts';
import { additions, migrations } from '../database.ts';
import type { NotesLocation } from '../location.ts';
import { keptNotes } from '../repair.ts';

export interface Rescue {
  /** In memory, with the notes that could be read. */
  db: Database;
  path: string;
  /** How many notes, of any project, could not be read. `undefined` if even their number could not. */
  lost: number | undefined;
}

/** `undefined` unless the notes' file is damaged. It leaves that file as it is. */
export function rescueNotes({ home }: NotesLocation): Rescue | undefined {
  const kept = keptNotes(home);
  try {
    if (!existsSync(kept.path) || !damageIn(home, kept, true)) return undefined;
  } catch (error) {
    // The usual way of opening it can do with a full or read-only disk, and says what else is wrong.
    if (!isDamage(error)) return undefined;
  }
  const db = openDatabase(home, ':memory:', { migrations, additions });
  const damaged = connect(home, kept.path, { fileMustExist: true });
  try {
    salvage(home, kept, damaged, db);
    const count = (one: Database, how = ''): number | undefined =>
      unlessDamaged(() => one.prepare<[], number>(`SELECT count(*) FROM notes ${how}`).pluck().get());
    const had = count(damaged) ?? count(damaged, 'NOT INDEXED');
    return { db, path: kept.path, lost: had === undefined ? undefined : Math.max(0, had - (count(db) ?? 0)) };
  } finally {
    damaged.close();
  }
}
