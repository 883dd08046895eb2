import { existsSync } from 'node:fs';
import { type Database, openDatabase } from '../../core/store/database.ts';
import { databasePath, type NotesLocation } from './location.ts';

/** Long enough for another process's import. */
const BUSY_MS = 30_000;

/** Append a script for each change. Times are Unix milliseconds, and lists are JSON. */
export const migrations: readonly string[] = [
  `
  -- project is '' for a note of the user's.
  CREATE TABLE notes (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    digest TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    superseded_by TEXT,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    kind TEXT NOT NULL,
    tags TEXT NOT NULL,
    source TEXT NOT NULL,
    files TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL
  );
  CREATE INDEX notes_by_digest ON notes (digest);
  CREATE INDEX notes_by_project ON notes (project, pinned, updated);
  -- A search looks up every match here, which is far smaller than the table.
  CREATE INDEX current_notes ON notes (seq, project, updated, superseded_by) WHERE superseded_by IS NULL;

  CREATE VIRTUAL TABLE note_terms USING fts5 (head, body, tokenize = 'ascii');
  CREATE TABLE term_counts (term TEXT PRIMARY KEY, notes INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE project_keys (key TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (key, project)) WITHOUT ROWID;

  CREATE TABLE checkpoints (
    host TEXT NOT NULL,
    session TEXT NOT NULL,
    folder TEXT NOT NULL,
    at INTEGER NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (host, session)
  );
  `,
];

export const additions: Readonly<Record<string, string>> = {
  tasks: `
  -- A forgotten task keeps its row with no text, so that a resumed session does not record it again.
  -- head and body are the terms of the request and of the rest.
  CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    at INTEGER NOT NULL,
    request TEXT NOT NULL,
    outcome TEXT NOT NULL,
    files TEXT NOT NULL,
    head TEXT NOT NULL,
    body TEXT NOT NULL
  );
  CREATE INDEX tasks_by_project ON tasks (project, at);
  `,
};

/** Only `create` makes the file. Without it, a missing one reads as empty. */
export function openMemory(place: NotesLocation, { create = false, busyMs = BUSY_MS } = {}): Database {
  const path = databasePath(place);
  if (create) place.home.ensure('packs', 'memory');
  const db = openDatabase(place.home, create || existsSync(path) ? path : ':memory:', {
    migrations,
    additions,
    busyMs,
    orReadOnly: !create,
  });
  // Notes cannot be made again, so a save reaches the disk before it is acknowledged. What is deleted is overwritten.
  db.exec('PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA mmap_size = 268435456');
  return db;
}
