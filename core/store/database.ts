import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import Sqlite from 'better-sqlite3';
import { codeOf, REPAIR_DATABASE, ToolkitError } from '../errors.ts';
import type { Home } from '../system/home.ts';
import { pause } from '../system/pause.ts';
import { sqliteBinding } from './native.ts';

export type Database = Sqlite.Database;

/** Otherwise one large write leaves the write-ahead log at its size for as long as any agent runs. */
const IDLE_LOG_BYTES = 32 * 1024 * 1024;

export interface DatabaseOptions {
  /** SQL scripts. Number N takes the schema from version N-1 to N; a released one is never edited. */
  migrations: readonly string[];
  /**
   * Scripts that only add what an older toolkit can ignore, by the name of a table that each makes. They run after the
   * migrations and leave the version alone, so a rollback keeps the database.
   */
  additions?: Readonly<Record<string, string>>;
  /** How long to wait for another writer. Hooks wait briefly, since the agent waits with them. */
  busyMs?: number;
  /** 1 MB of pages for the usual 16, which a long-lived writer would fill with rows that it never reads again. */
  smallCache?: boolean;
  /** On a full or read-only disk, opens it for reading alone. Such a connection has `readonly`, and is not to be kept. */
  orReadOnly?: boolean;
}

/** Opens any SQLite file, or a copy of one's bytes, as it is, with the bundled addon. */
export function connect(home: Home, path: string | Buffer, options: Sqlite.Options = {}): Database {
  // The addon takes the loaded binding, though its types only admit a path.
  return new Sqlite(path, { ...options, nativeBinding: sqliteBinding(home) as unknown as string });
}

/** Opens one of our databases (or `:memory:`), owner-only and in WAL mode, and brings its schema up to date. */
export function openDatabase(home: Home, path: string, options: DatabaseOptions): Database {
  try {
    return openForWriting(home, path, options);
  } catch (error) {
    const isUnwritable = /^SQLITE_(?:IOERR_SHM|CANTOPEN|READONLY)/.test(codeOf(error) ?? '');
    const reader = options.orReadOnly && isUnwritable && openForReading(home, path, options);
    if (!reader) throw error;
    return reader;
  }
}

const inodes = new WeakMap<Database, bigint | undefined>();

function inodeOf(path: string): bigint | undefined {
  return statSync(path, { throwIfNoEntry: false, bigint: true })?.ino;
}

/** Whether its file was deleted or repaired since it was opened. No other process would see what is written to it. */
export function wasReplaced(db: Database): boolean {
  return inodes.has(db) && inodes.get(db) !== inodeOf(db.name);
}

/** Even a reader of a WAL database makes an index file beside it, unless it is told to do without. */
function openForReading(home: Home, path: string, options: DatabaseOptions): Database | undefined {
  const hasLog = Boolean(statSync(`${path}-wal`, { throwIfNoEntry: false })?.size);
  let db: Database | undefined;
  try {
    db = connect(home, `${pathToFileURL(path)}?${hasLog ? 'readonly_shm' : 'immutable'}=1`, { readonly: true });
    if (isCurrent(db, options)) return db;
  } catch {
    // The first error says more.
  }
  db?.close();
  return undefined;
}

function openForWriting(home: Home, path: string, options: DatabaseOptions): Database {
  const { busyMs = 5000, smallCache } = options;
  // Closing any descriptor of a file drops this process's locks on it, so one that exists is left to SQLite.
  if (path !== ':memory:' && !existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  const db = connect(home, path, { timeout: busyMs });
  try {
    if (!isCurrent(db, options)) migrate(db, path, options, busyMs);
    db.exec(`PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;
             PRAGMA journal_size_limit = ${IDLE_LOG_BYTES}`);
    if (smallCache) db.exec('PRAGMA cache_size = -1024');
    if (!db.memory) inodes.set(db, inodeOf(path));
    return db;
  } catch (error) {
    db.close();
    if (codeOf(error) !== 'SQLITE_NOTADB' && codeOf(error) !== 'SQLITE_CORRUPT') throw error;
    throw new ToolkitError(`${path} is damaged and cannot be read as a database.`, {
      next: REPAIR_DATABASE,
      cause: error,
    });
  }
}

function versionOf(db: Database): number {
  return db.pragma('user_version', { simple: true }) as number;
}

function missingAdditions(db: Database, { additions = {} }: DatabaseOptions): string[] {
  return Object.entries(additions)
    .filter(([table]) => !db.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(table))
    .map(([, script]) => script);
}

function isCurrent(db: Database, options: DatabaseOptions): boolean {
  return versionOf(db) === options.migrations.length && missingAdditions(db, options).length === 0;
}

function migrate(db: Database, path: string, options: DatabaseOptions, busyMs: number): void {
  const { migrations } = options;
  const pending = (): readonly string[] => {
    const version = versionOf(db);
    if (version <= migrations.length) return migrations.slice(version);
    throw new ToolkitError(`${path} has schema ${version}, and this toolkit knows up to ${migrations.length}.`, {
      next: 'Update toolkit. The database was left as it is.',
    });
  };
  pending();
  enterWalMode(db, busyMs);
  db.transaction(() => {
    // Asked again under the write lock, since another process may have migrated meanwhile.
    for (const script of pending()) db.exec(script);
    for (const script of missingAdditions(db, options)) db.exec(script);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate();
}

/** SQLite does not wait for the lock that this switch needs, so processes that start together have to retry. */
function enterWalMode(db: Database, busyMs: number): void {
  const deadline = Date.now() + busyMs;
  for (;;) {
    try {
      db.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
      pause(5);
    }
  }
}
