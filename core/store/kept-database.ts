import { codeOf, messageOf } from '../errors.ts';
import type { Home } from '../system/home.ts';
import { connect, type Database, type DatabaseOptions } from './database.ts';

const BUSY_MS = 1000;

/** A database in the data dir, as `status` and `doctor` check and repair it. */
export interface KeptDatabase {
  path: string;
  /** What it holds, such as "the notes". */
  holds: string;
  /** Absent if it can be made again from something else, so that a repair deletes it. */
  schema?: Pick<DatabaseOptions, 'migrations' | 'additions'>;
  /** Finds damage inside values, which SQLite does not see. Unless `thorough`, it may try only the latest. */
  flawIn?(db: Database, thorough: boolean): string | undefined;
  /** Makes a new database consistent, after the rows that could be read were put into it. */
  finishRepair?(db: Database): void;
}

export function isDamage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const code = codeOf(error) ?? '';
  return (
    /^SQLITE_(?:CORRUPT|NOTADB|IOERR_SHORT_READ)/.test(code) ||
    (code === 'SQLITE_ERROR' && /no such (?:table|column)|fts5|vtable|file format/.test(error.message)) ||
    isDamage(error.cause)
  );
}

/** Reads every page, and changes none. It throws if the check cannot run, as when the file is locked. */
export function damageIn(home: Home, kept: KeptDatabase, thorough: boolean): string | undefined {
  const db = connect(home, kept.path, { fileMustExist: true, timeout: BUSY_MS });
  try {
    const answer = String(db.pragma('integrity_check(1)', { simple: true }));
    if (answer !== 'ok') return answer.replace('*** in database main ***', '').trim().replaceAll('\n', ' ');
    // Another version's tables are not ours to judge.
    if (db.pragma('user_version', { simple: true }) !== kept.schema?.migrations.length) return undefined;
    const missing = tablesOf(home, kept.schema?.migrations ?? []).find((name) => !tableNames(db).includes(name));
    return missing ? `its table ${missing} is missing` : kept.flawIn?.(db, thorough);
  } catch (error) {
    if (isDamage(error)) return messageOf(error);
    throw error;
  } finally {
    db.close();
  }
}

export function tableNames(db: Database): string[] {
  const query =
    "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite_%'";
  return db.prepare<[], string>(query).pluck().all();
}

function tablesOf(home: Home, migrations: readonly string[]): string[] {
  const db = connect(home, ':memory:');
  try {
    return tableNames(db.exec(migrations.join(';')));
  } finally {
    db.close();
  }
}
