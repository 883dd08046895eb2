import type { Prepare } from '../../../core/store/statements.ts';

/** The queries on one table of the pack's database. */
export class RecordTable {
  protected readonly sql: Prepare;

  constructor(sql: Prepare) {
    this.sql = sql;
  }
}

/** A table whose rows count against the spend limits. */
export abstract class SpendTable extends RecordTable {
  /** Selects the dollars of all its rows, as `usd`. */
  protected abstract readonly total: string;

  spentInSession(session: string): number {
    return this.spent('session = ?', session);
  }

  spentSince(at: number, project?: string): number {
    return project === undefined ? this.spent('at >= ?', at) : this.spent('project = ? AND at >= ?', project, at);
  }

  private spent(where: string, ...values: unknown[]): number {
    return this.sql<{ usd: number }>(`${this.total} WHERE ${where}`).get(...values)?.usd ?? 0;
  }
}
