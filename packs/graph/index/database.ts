import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, openDatabase } from '../../../core/store/database.ts';
import { isDamage, type KeptDatabase } from '../../../core/store/kept-database.ts';
import { digestOf } from '../../../core/system/files/digest.ts';
import { listIfPresent, readIfPresent } from '../../../core/system/files/read.ts';
import type { Home } from '../../../core/system/home.ts';
import { NAME_MARK, PATH_MARK } from './terms.ts';

/** Raise it when the schema, a tag query, the terms, the chunks or the rules for secrets change. An index is rebuilt, never migrated. */
const FORMAT = 3;
const FILE = `index-${FORMAT}.db`;

const SCHEMA = `
  -- Counts the commits that changed an answer. It is 0 until the first index is whole.
  CREATE TABLE generation (number INTEGER NOT NULL);
  INSERT INTO generation VALUES (0);

  CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    skip TEXT,
    hash TEXT,
    partial TEXT,
    lines INTEGER NOT NULL DEFAULT 0,
    chunks INTEGER NOT NULL DEFAULT 0,
    terms INTEGER NOT NULL DEFAULT 0
  );

  -- Kept, so that lines and definitions always come from one version of a file.
  CREATE TABLE texts (file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, text TEXT NOT NULL);

  -- JSON, since rows for each reference would double the time and the size of an index.
  CREATE TABLE uses (file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, imports TEXT NOT NULL, refs TEXT NOT NULL);

  CREATE TABLE definitions (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    line INTEGER NOT NULL,
    startLine INTEGER NOT NULL,
    endLine INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    PRIMARY KEY (file, position)
  ) WITHOUT ROWID;
  CREATE INDEX definitions_by_name ON definitions (name);

  CREATE VIRTUAL TABLE chunks USING fts5 (
    terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '${NAME_MARK}${PATH_MARK}'"
  );
  CREATE VIRTUAL TABLE postings USING fts5vocab (chunks, instance);
`;

export function indexFolder(home: Home, root: string): string {
  return home.folder('packs', 'graph', digestOf(root).sha256.slice(0, 16));
}

export function indexPath(home: Home, root: string): string {
  return join(indexFolder(home, root), FILE);
}

export function openIndex(home: Home, root: string): Database {
  const path = indexPath(home, root);
  if (!existsSync(path)) prepareFolder(home, root);
  const db = openDatabase(home, path, { migrations: [SCHEMA] });
  db.exec('PRAGMA cache_size = -4000; PRAGMA journal_size_limit = 1000000');
  return db;
}

/** A new index is also the time to delete older formats, and the indexes of folders that are gone. */
function prepareFolder(home: Home, root: string): void {
  const all = home.ensure('packs', 'graph');
  for (const name of listIfPresent(all)) {
    const indexed = readIfPresent(join(all, name, 'root'))?.toString();
    if (indexed && !existsSync(indexed)) rmSync(join(all, name), { recursive: true, force: true });
    // An older format may hold secrets that this version would hide.
    for (const file of listIfPresent(join(all, name)))
      if (file.startsWith('index-') && !file.startsWith(FILE)) rmSync(join(all, name, file), { force: true });
  }
  const folder = home.ensure('packs', 'graph', digestOf(root).sha256.slice(0, 16));
  writeFileSync(join(folder, 'root'), root, { mode: 0o600 });
}

export function deleteIndex(home: Home, root: string): void {
  for (const ending of ['-wal', '-shm', '']) rmSync(indexPath(home, root) + ending, { force: true });
}

/** Thrown where SQLite finds nothing wrong with a row, but we do. */
export class DamagedIndex extends Error {}

export function isIndexDamage(error: unknown): boolean {
  return error instanceof DamagedIndex || isDamage(error) || (error instanceof Error && isIndexDamage(error.cause));
}

/** The index of one root, or those of all. */
export function keptIndexes(home: Home, root?: string): KeptDatabase[] {
  const all = home.folder('packs', 'graph');
  const folders = root ? [indexFolder(home, root)] : listIfPresent(all).map((name) => join(all, name));
  return folders.map((folder) => ({
    path: join(folder, FILE),
    holds: `the index of ${readIfPresent(join(folder, 'root')) ?? 'a project'}`,
  }));
}
