import type { Config } from '../../../core/config/config.ts';
import type { Origin } from '../../../core/kernel/events.ts';
import type { Database } from '../../../core/store/database.ts';
import { DAY_MS } from '../../../core/time.ts';
import { checkpointDays } from '../settings.ts';
import type { Checkpoint } from './checkpoint.ts';

/** In place of a note's id, it asks for the latest checkpoint. */
export const CHECKPOINT_ID = 'checkpoint';

/** One checkpoint for each session. Those that have expired are never read, and go with the next write. */
export class Checkpoints {
  private readonly db: Database;
  private readonly oldest: number;

  constructor(db: Database, config: Config) {
    this.db = db;
    this.oldest = Date.now() - config.get(checkpointDays) * DAY_MS;
  }

  put({ host, session, project }: Origin, checkpoint: Checkpoint): void {
    this.db.prepare('DELETE FROM checkpoints WHERE at <= ?').run(this.oldest);
    this.db
      .prepare('INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)')
      .run(host, session, project, Date.now(), JSON.stringify(checkpoint));
  }

  of({ host, session }: Origin): Checkpoint | undefined {
    return this.latest('host = ? AND session = ?', host, session);
  }

  /** By folder and not by project, since each worktree has its own work under way. */
  latestIn(folder: string): Checkpoint | undefined {
    return this.latest('folder = ?', folder);
  }

  private latest(condition: string, ...values: string[]): Checkpoint | undefined {
    const query = `SELECT content FROM checkpoints WHERE ${condition} AND at > ? ORDER BY at DESC LIMIT 1`;
    const content = this.db.prepare<unknown[], string>(query).pluck().get(values, this.oldest);
    return content === undefined ? undefined : (JSON.parse(content) as Checkpoint);
  }
}
