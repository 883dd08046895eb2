import type Sqlite from 'better-sqlite3';
import type { Database } from './database.ts';

export type Prepare = <Row = unknown>(sql: string) => Sqlite.Statement<unknown[], Row>;

/** Prepares each statement on first use: a command hook pays for few, and a warm one pays once. */
export function statementCache(db: Database): Prepare {
  const prepared = new Map<string, Sqlite.Statement>();
  return <Row>(sql: string) => {
    const statement = prepared.get(sql) ?? db.prepare(sql);
    prepared.set(sql, statement);
    return statement as Sqlite.Statement<unknown[], Row>;
  };
}
