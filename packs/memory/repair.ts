import { counted } from '../../core/kernel/text.ts';
import type { Database } from '../../core/store/database.ts';
import type { KeptDatabase } from '../../core/store/kept-database.ts';
import type { Home } from '../../core/system/home.ts';
import { additions, migrations } from './database.ts';
import { databasePath } from './location.ts';
import { digestOf, type NoteRow, noteOf } from './notes/notes.ts';
import { SearchIndex } from './notes/search-index.ts';

type StoredRow = NoteRow & { seq: number; digest: string; areListsValid: number };

const ROWS = 'SELECT *, json_valid(tags) AND json_valid(files) AS areListsValid FROM notes';

const isWhole = (row: StoredRow): boolean => row.areListsValid === 1 && digestOf(String(row.text)) === row.digest;

export function keptNotes(home: Home): KeptDatabase {
  return {
    path: databasePath({ home, project: '' }),
    holds: 'the notes',
    schema: { migrations, additions },
    flawIn,
    finishRepair,
  };
}

function flawIn(db: Database): string | undefined {
  let changed = 0;
  for (const row of db.prepare<[], StoredRow>(ROWS).iterate()) if (!isWhole(row)) changed++;
  return changed > 0 ? `the text of ${counted(changed, 'note')} does not match its digest` : undefined;
}

function finishRepair(db: Database): void {
  db.exec('DELETE FROM term_counts; DELETE FROM checkpoints WHERE NOT json_valid(content)');
  db.exec('DELETE FROM tasks WHERE NOT json_valid(files)');
  const index = new SearchIndex(db);
  for (const row of db.prepare<[], StoredRow>(ROWS).all()) {
    if (isWhole(row)) index.add(row.seq, noteOf(row));
    else db.prepare('DELETE FROM notes WHERE seq = ?').run(row.seq);
  }
  index.flush();
  // A note whose successor was lost is current again.
  db.exec('UPDATE notes SET superseded_by = NULL WHERE superseded_by NOT IN (SELECT id FROM notes)');
}
