import type { Home } from '../system/home.ts';
import { sha256Of, verified } from './archive.ts';
import type { Database } from './database.ts';
import type { KeptDatabase } from './kept-database.ts';
import { additions, migrations } from './migrations.ts';

/** How much of the latest originals a quick check reads, compressed. */
const QUICK_BYTES = 8 * 1024 * 1024;

type Body = { id: string; deflated: Buffer };

/** The database that all packs share. */
export function keptStore(home: Home): KeptDatabase {
  const holds = 'the archive and the measurements';
  return { path: home.store, holds, schema: { migrations, additions }, flawIn, finishRepair };
}

function flawIn(db: Database, thorough: boolean): string | undefined {
  let read = 0;
  for (const { id, deflated } of db.prepare<[], Body>('SELECT * FROM original_bodies ORDER BY rowid DESC').iterate()) {
    if (!verified(deflated, id)) return `the original ${id} does not match its digest`;
    read += deflated.length;
    if (!thorough && read > QUICK_BYTES) break;
  }
  return undefined;
}

/** A body that matches its id is enough to make its other rows again. */
function finishRepair(db: Database): void {
  const body = db.prepare<[string], Buffer>('SELECT deflated FROM original_bodies WHERE id = ?').pluck();
  const drop = db.prepare('DELETE FROM original_bodies WHERE id = ?');
  const enter = db.prepare(`
    INSERT INTO originals VALUES (?, ?, ?, ?, NULL) ON CONFLICT (id) DO UPDATE SET sha256 = excluded.sha256
    ON CONFLICT DO NOTHING`);
  for (const id of db.prepare<[], string>('SELECT id FROM original_bodies').pluck().all()) {
    const content = verified(body.get(id) as Buffer, id);
    if (content) enter.run(id, sha256Of(content), content.length, Date.now());
    else drop.run(id);
  }
  db.exec(`
    DELETE FROM original_bodies WHERE id NOT IN (SELECT id FROM originals WHERE expired_at IS NULL);
    INSERT OR IGNORE INTO original_owners
      SELECT archive_id, project, pack, '' FROM decisions WHERE archive_id IN (SELECT id FROM original_bodies);
    DELETE FROM original_owners WHERE id NOT IN (SELECT id FROM originals);
    DELETE FROM original_conversations WHERE id NOT IN (SELECT id FROM originals);
    DELETE FROM original_sessions WHERE id NOT IN (SELECT id FROM originals);
    DELETE FROM standing_folds WHERE NOT json_valid(edits) OR original NOT IN (SELECT id FROM original_bodies);
    DELETE FROM traces WHERE NOT json_valid(detail);
    DELETE FROM trace_texts
      WHERE id NOT IN (SELECT id FROM traces) OR (original NOT NULL AND original NOT IN (SELECT id FROM original_bodies));
    DELETE FROM session_state`);
}
