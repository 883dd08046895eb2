import { SpendTable } from './table.ts';

export interface Charge {
  at: number;
  session: string;
  project: string;
  usd: number;
}

export const CHARGES_TABLE = `
  CREATE TABLE charges (at INTEGER NOT NULL, session TEXT NOT NULL, project TEXT NOT NULL, usd REAL NOT NULL);
  CREATE INDEX charges_by_time ON charges (at);
  CREATE INDEX charges_by_session ON charges (session);`;

/** What spend limits count beside the priced requests: an answer of no known price, or one that reported no usage. */
export class Charges extends SpendTable {
  protected readonly total = 'SELECT total(usd) AS usd FROM charges';

  add({ at, session, project, usd }: Charge): void {
    this.sql('INSERT INTO charges (at, session, project, usd) VALUES (?, ?, ?, ?)').run(at, session, project, usd);
  }
}
