import type { ModelTrial } from '../archive/trial.ts';
import { RecordTable } from './table.ts';

/** One for each model on each upstream. */
export class ModelTrials extends RecordTable {
  find(key: string): ModelTrial | undefined {
    const row = this.sql<{ trial: string }>('SELECT trial FROM trials WHERE key = ?').get(key);
    return row && (JSON.parse(row.trial) as ModelTrial);
  }

  all(): ModelTrial[] {
    return this.sql<{ trial: string }>('SELECT trial FROM trials ORDER BY key')
      .all()
      .map(({ trial }) => JSON.parse(trial) as ModelTrial);
  }

  save(key: string, trial: ModelTrial): void {
    this.sql('INSERT OR REPLACE INTO trials VALUES (?, ?)').run(key, JSON.stringify(trial));
  }

  /** Returns how many there were. */
  forgetStopped(): number {
    return this.sql("DELETE FROM trials WHERE trial ->> 'phase' = 'stopped'").run().changes;
  }
}
