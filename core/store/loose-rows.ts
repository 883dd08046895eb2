import type { Home } from '../system/home.ts';
import { connect } from './database.ts';

// From https://www.sqlite.org/fileformat.html. Our databases all have the default page size.
const PAGE_BYTES = 4096;
const PAGE_COUNT_OFFSET = 28;
const TABLE_LEAF = 0x0d;
/** More than any of our tables has. A shorter row is filled with nulls. */
const COLUMNS = 40;

/**
 * The rows in a database file's leaf pages, of whichever table, each after its rowid. This reaches rows whose way
 * from the root is damaged, or whose schema is: a table is pointed at each leaf in turn, and SQLite reads it.
 */
export function* looseRows(home: Home, file: Buffer): Generator<unknown[]> {
  const pages = Math.floor(file.length / PAGE_BYTES);
  if (pages < 2) return;
  const blank = connect(home, ':memory:');
  blank.exec(`CREATE TABLE leaf (${Array.from({ length: COLUMNS }, (_, at) => `c${at}`)})`);
  blank.serialize().copy(file, 0, 0, PAGE_BYTES);
  blank.close();
  file.writeUInt32BE(pages, PAGE_COUNT_OFFSET);
  const db = connect(home, file).unsafeMode().defaultSafeIntegers();
  const orNone = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  try {
    for (let page = 2; page <= pages; page++) {
      if (file[(page - 1) * PAGE_BYTES] !== TABLE_LEAF) continue;
      db.exec(
        `PRAGMA writable_schema = ON; UPDATE sqlite_schema SET rootpage = ${page}; PRAGMA writable_schema = RESET`,
      );
      // One at a time, since a long value goes on in other pages, which may be the damaged ones.
      const row = db.prepare<[unknown], unknown[]>('SELECT rowid, * FROM leaf WHERE rowid = ?').raw();
      for (const rowid of orNone(() => db.prepare('SELECT rowid FROM leaf').pluck().all()))
        yield* orNone(() => row.all(rowid));
    }
  } finally {
    db.close();
  }
}
