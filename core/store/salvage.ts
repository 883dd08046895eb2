import { readFileSync } from 'node:fs';
import { codeOf } from '../errors.ts';
import type { Home } from '../system/home.ts';
import type { Database } from './database.ts';
import { isDamage, type KeptDatabase, tableNames } from './kept-database.ts';
import { looseRows } from './loose-rows.ts';

const JS_TYPES: Readonly<Record<string, readonly string[]>> = {
  INTEGER: ['bigint', 'number'],
  REAL: ['bigint', 'number'],
  TEXT: ['string'],
  BLOB: ['object'],
};

interface Column {
  name: string;
  type: string;
  notnull: number;
  pk: number;
}

/** Fills a new, empty database with every row of a damaged one that can still be read. */
export function salvage(home: Home, kept: KeptDatabase, damaged: Database, fresh: Database): void {
  // A table that starts with a row keeps its own count of something.
  const names = tableNames(fresh).filter((name) => !fresh.prepare(`SELECT 1 FROM ${name}`).get());
  const tables = names.map((name) => new Table(fresh, name));
  fresh.pragma('foreign_keys = OFF');
  fresh.transaction(() => {
    const broken = tables.filter((table) => !table.copyFrom(damaged) && table.hasRowid);
    if (broken.length > 0) {
      // SQLite's own copy includes the write-ahead log, and needs a schema that it can read.
      const file = unlessDamaged(() => tableNames(damaged)) ? damaged.serialize() : readFileSync(kept.path);
      for (const row of looseRows(home, file)) broken.find((table) => table.fits(row))?.add(row);
    }
    kept.finishRepair?.(fresh);
  })();
  fresh.pragma('foreign_keys = ON');
}

export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

/** A table of the new database. Its rows are lists of values, led by the rowid, or by null where there is none. */
class Table {
  readonly hasRowid: boolean;
  private readonly name: string;
  private readonly columns: Column[];
  private readonly insert: (row: unknown[]) => void;

  constructor(db: Database, name: string) {
    this.name = name;
    this.columns = db.pragma(`table_info(${name})`) as Column[];
    this.hasRowid = db.prepare('SELECT wr FROM pragma_table_list(?)').pluck().get(name) === 0;
    const names = ['rowid', ...this.columns.map((column) => `"${column.name}"`)];
    // A column that is another name for the rowid is stored as null.
    const isRowid = ({ pk, type }: Column): boolean => this.hasRowid && pk > 0 && type === 'INTEGER';
    const isWritten = [this.hasRowid, ...this.columns.map((column) => !isRowid(column))];
    const written = <T>(values: T[]): T[] => values.filter((_, at) => isWritten[at]);
    const marks = written(names).map(() => '?');
    const statement = db.prepare(`INSERT OR IGNORE INTO ${name} (${written(names)}) VALUES (${marks})`);
    this.insert = (row) => statement.run(written(row));
  }

  /** Reads from both ends up to the damage, and returns whether there was none. */
  copyFrom(damaged: Database): boolean {
    const key = this.columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
    const order = this.hasRowid ? ['rowid'] : key.map(({ name }) => `"${name}"`);
    const copy = (direction: string): boolean => {
      const values = [this.hasRowid ? 'rowid' : 'NULL', ...this.columns.map(({ name }) => `"${name}"`)];
      const query = `SELECT ${values} FROM ${this.name} ORDER BY ${order.map((name) => `${name} ${direction}`)}`;
      for (const row of damaged.prepare<[], unknown[]>(query).raw().iterate()) if (this.fits(row)) this.add(row);
      return true;
    };
    const check = (): boolean => damaged.pragma(`quick_check(${this.name})`, { simple: true }) === 'ok';
    if (unlessDamaged(() => copy('ASC') && check())) return true;
    unlessDamaged(() => copy('DESC'));
    return false;
  }

  /** Whether each value has its column's type. */
  fits([, ...values]: unknown[]): boolean {
    return values.every((value, at) => {
      const column = this.columns[at];
      if (value === null) return !column?.notnull && !(column?.pk && column.type !== 'INTEGER');
      return column !== undefined && (JS_TYPES[column.type]?.includes(typeof value) ?? true);
    });
  }

  add(row: unknown[]): void {
    try {
      this.insert(row);
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_MISMATCH') throw error;
    }
  }
}
