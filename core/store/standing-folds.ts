import type { Origin } from '../kernel/events.ts';
import { DAY_MS } from '../time.ts';
import { idsIn } from './mentions.ts';
import type { Store } from './store.ts';

const RENEW_AFTER_MS = 3_600_000;

/**
 * The folds of a host that keeps its whole history, and has to be told again at each request what to leave out. A fold is
 * found by a digest of the messages that it covers, so it holds after a restart and in a fork, and not after a rewind.
 */
export class StandingFolds {
  private readonly store: Store;
  private readonly project: string;
  private readonly session: string;

  constructor(store: Store, { project, session }: Origin) {
    this.store = store;
    this.project = project;
    this.session = session;
  }

  /** Which of these digests have a fold. */
  among(digests: readonly string[]): Set<string> {
    const query = 'SELECT digest FROM standing_folds WHERE project = ? AND digest IN (SELECT value FROM json_each(?))';
    return new Set(this.store.db.prepare<unknown[], string>(query).pluck().all(this.project, JSON.stringify(digests)));
  }

  /** The fold's edits, as they were added. */
  use(digest: string): string | undefined {
    const { db, archive } = this.store;
    const row = db
      .prepare<unknown[], { edits: string; at: number; isOwn: number }>(`
        SELECT edits, at, EXISTS (SELECT 1 FROM original_sessions WHERE id = original AND session = ?) AS isOwn
        FROM standing_folds WHERE project = ? AND digest = ?`)
      .get(this.session, this.project, digest);
    if (row && (!row.isOwn || archive.now() - row.at > RENEW_AFTER_MS)) this.renew(digest, row.edits);
    return row?.edits;
  }

  add(digest: string, pack: string, edits: string): void {
    const { db, archive } = this.store;
    const original = idsIn(edits).findLast((id) => archive.get(id, this.project).state === 'found') ?? null;
    archive.durably(() => {
      db.prepare('DELETE FROM standing_folds WHERE at < ?').run(archive.now() - archive.retention().maxDays * DAY_MS);
      db.prepare('INSERT OR REPLACE INTO standing_folds VALUES (?, ?, ?, ?, ?, ?)').run(
        this.project,
        digest,
        pack,
        archive.now(),
        original,
        edits,
      );
    });
  }

  /** The host's own files do not name the fold's originals, so this keeps them from expiring, and lets a fork search them. */
  private renew(digest: string, edits: string): void {
    const { db, archive } = this.store;
    try {
      db.transaction(() => {
        const join = db.prepare('INSERT OR IGNORE INTO original_sessions SELECT id, ? FROM originals WHERE id = ?');
        for (const id of idsIn(edits)) {
          archive.touch(id);
          join.run(this.session, id);
        }
        db.prepare('UPDATE standing_folds SET at = ? WHERE project = ? AND digest = ?').run(
          archive.now(),
          this.project,
          digest,
        );
      }).immediate();
    } catch {
      // The database is locked or read-only. The fold stands, and the next request tries again.
    }
  }
}
