import { crypto, zlib } from '../runtime/builtins.ts';
import type { Database } from '../store/database.ts';
import { type Prepare, statementCache } from '../store/statements.ts';
import { DAY_MS } from '../time.ts';

const ID_LENGTH = 10;
const REMEMBER_EXPIRED_DAYS = 365;
/** Bounds what one hook call spends on a backlog. */
const EXPIRE_PER_PUT = 64;

export interface Retention {
  maxBytes: number;
  maxDays: number;
}

export interface Owner {
  project: string;
  pack: string;
  /** The command or path that the original came from. */
  subject: string;
}

export type Lookup = { state: 'found'; content: Buffer } | { state: 'expired'; at: number } | { state: 'unknown' };

/** Originals by content, compressed, bounded by size and by age since their last use. */
export class Archive {
  private readonly db: Database;
  private readonly sql: Prepare;
  private readonly retention: () => Retention;
  private readonly now: () => number;

  constructor(db: Database, retention: () => Retention, now: () => number) {
    this.db = db;
    this.sql = statementCache(db);
    this.retention = retention;
    this.now = now;
  }

  put(content: Buffer, { project, pack, subject }: Owner): string {
    const sha256 = crypto().createHash('sha256').update(content).digest('hex');
    const deflated = zlib().deflateRawSync(content, { level: 3 });
    if (deflated.length > this.retention().maxBytes) throw new Error('larger than the whole archive');
    return this.db
      .transaction(() => {
        const id = this.idFor(sha256);
        this.sql(`
          INSERT INTO originals (id, sha256, size, used_at) VALUES (?, ?, ?, ?)
          ON CONFLICT DO UPDATE SET used_at = excluded.used_at, expired_at = NULL`).run(
          id,
          sha256,
          content.length,
          this.now(),
        );
        this.sql('INSERT OR IGNORE INTO original_bodies VALUES (?, ?)').run(id, deflated);
        this.sql('INSERT OR REPLACE INTO original_owners VALUES (?, ?, ?, ?)').run(id, project, pack, subject);
        if (this.expireOldest(EXPIRE_PER_PUT, id) > 0) this.forgetLongExpired();
        return id;
      })
      .immediate();
  }

  /** With `project`, only what was archived in that project is visible. */
  get(id: string, project?: string): Lookup {
    const row = this.sql<{ used_at: number; expired_at: number | null; deflated: Buffer | null }>(`
      SELECT used_at, expired_at, deflated FROM originals LEFT JOIN original_bodies USING (id)
      WHERE id = @id
        AND EXISTS (SELECT 1 FROM original_owners WHERE id = @id AND (@project IS NULL OR project = @project))`).get({
      id,
      project: project ?? null,
    });
    if (!row) return { state: 'unknown' };
    const dueAt = row.used_at + this.retention().maxDays * DAY_MS;
    if (!row.deflated || dueAt < this.now()) return { state: 'expired', at: row.expired_at ?? dueAt };
    return { state: 'found', content: zlib().inflateRawSync(row.deflated) };
  }

  touch(id: string): void {
    this.sql('UPDATE originals SET used_at = ? WHERE id = ?').run(this.now(), id);
  }

  /** Applies the limits in full, and returns how many originals expired. */
  expire(): number {
    return this.db
      .transaction(() => {
        this.forgetLongExpired();
        return this.expireOldest(Number.POSITIVE_INFINITY);
      })
      .immediate();
  }

  forgetPack(pack: string): void {
    this.sql('DELETE FROM original_owners WHERE pack = ?').run(pack);
    this.sql('DELETE FROM originals WHERE id NOT IN (SELECT id FROM original_owners)').run();
  }

  get storedBytes(): number {
    return this.sql<{ bytes: number }>('SELECT bytes FROM archive_size').get()?.bytes ?? 0;
  }

  /** A prefix of the digest, made longer in the rare case that other content has it. */
  private idFor(sha256: string): string {
    for (let length = ID_LENGTH; ; length += 2) {
      const id = sha256.slice(0, length);
      const holder = this.sql<{ sha256: string }>('SELECT sha256 FROM originals WHERE id = ?').get(id);
      if (!holder || holder.sha256 === sha256) return id;
    }
  }

  private forgetLongExpired(): void {
    this.sql('DELETE FROM originals WHERE expired_at < ?').run(this.now() - REMEMBER_EXPIRED_DAYS * DAY_MS);
  }

  /** The size limit always holds. Expiry by age stops after `most`, and `get` refuses what is overdue meanwhile. */
  private expireOldest(most: number, spare = ''): number {
    const { maxBytes, maxDays } = this.retention();
    const oldest = this.sql<{ id: string; used_at: number }>(
      'SELECT id, used_at FROM originals WHERE expired_at IS NULL AND id != ? ORDER BY used_at LIMIT 1',
    );
    for (let count = 0; ; count++) {
      const row = oldest.get(spare);
      if (!row) return count;
      const tooOld = count < most && row.used_at < this.now() - maxDays * DAY_MS;
      if (!tooOld && this.storedBytes <= maxBytes) return count;
      this.sql('DELETE FROM original_bodies WHERE id = ?').run(row.id);
      this.sql("UPDATE original_owners SET subject = '' WHERE id = ?").run(row.id);
      this.sql('UPDATE originals SET expired_at = ? WHERE id = ?').run(this.now(), row.id);
    }
  }
}
