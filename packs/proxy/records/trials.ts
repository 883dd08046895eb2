import type { Prepare } from '../../../core/store/statements.ts';
import type { Trial } from '../archive/trial.ts';

/** One for each model on each upstream. */
export class Trials {
  private readonly sql: Prepare;

  constructor(sql: Prepare) {
    this.sql = sql;
  }

  find(key: string): Trial | undefined {
    const row = this.sql<{ trial: string }>('SELECT trial FROM trials WHERE key = ?').get(key);
    return row && (JSON.parse(row.trial) as Trial);
  }

  all(): Trial[] {
    return this.sql<{ trial: string }>('SELECT trial FROM trials ORDER BY key')
      .all()
      .map(({ trial }) => JSON.parse(trial) as Trial);
  }

  save(key: string, trial: Trial): void {
    this.sql('INSERT OR REPLACE INTO trials VALUES (?, ?)').run(key, JSON.stringify(trial));
  }

  /** Returns how many there were. */
  forgetStopped(): number {
    return this.sql("DELETE FROM trials WHERE trial ->> 'phase' = 'stopped'").run().changes;
  }
}
