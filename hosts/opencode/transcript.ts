import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { connect } from '../../core/store/database.ts';
import { listIfPresent } from '../../core/system/files/read.ts';
import { Home } from '../../core/system/home.ts';
import { JSON_LINES } from '../../core/transcripts/compressed.ts';
import type { TranscriptEvent } from '../../core/transcripts/events.ts';
import { bytesAt } from '../../core/transcripts/lines.ts';
import type { ReaderOptions, TranscriptReader } from '../../core/transcripts/reader.ts';
import { sessionsInDatabase } from './transcript-database.ts';
import { isStore, sessionsInFile, sessionsInStore } from './transcript-files.ts';
import { eventsIn } from './transcript-session.ts';

const SQLITE = 'SQLite format 3\0';

export const reader: TranscriptReader = {
  isDatabase: true,
  locate(env) {
    const dir = join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode');
    const present = listIfPresent(dir);
    // Each release channel but the stable one has a database of its own.
    const channels = present.filter((name) => /^opencode-.+\.db$/.test(name));
    const named = env.OPENCODE_DB ? [env.OPENCODE_DB] : [];
    const stores = [
      join('storage', 'message'),
      ...listIfPresent(join(dir, 'project')).map((name) => join('project', name, 'storage', 'session', 'message')),
    ];
    return [...new Set(['opencode.db', ...channels, ...named, ...stores].map((name) => resolve(dir, name)))];
  },
  endings: ['.db', '.json', ...JSON_LINES],
  isStore,
  recognises: (head) =>
    head.startsWith(SQLITE) ||
    /^\s*\{\s*"info"\s*:\s*\{[^{]*"id"\s*:\s*"ses_/.test(head) ||
    (/"sessionID"\s*:/.test(head) && /"role"\s*:\s*"assistant"|"type"\s*:\s*"step_(?:start|finish)"/.test(head)),
  read(path, reading = {}) {
    if (statSync(path).isDirectory()) return eventsIn(sessionsInStore(path), reading);
    const isSqlite = bytesAt(path, 0, SQLITE.length).toString() === SQLITE;
    return isSqlite ? readDatabase(path, reading) : eventsIn(sessionsInFile(path, reading), reading);
  },
};

function* readDatabase(path: string, reading: ReaderOptions): Generator<TranscriptEvent> {
  const db = connect(reading.home ?? Home.locate(), path, { readonly: true, fileMustExist: true });
  try {
    const sessions = sessionsInDatabase(db);
    if (sessions) yield* eventsIn(sessions, reading);
    else if (basename(path).includes('opencode')) reading.skip?.('a database of a form that is not known');
  } finally {
    db.close();
  }
}
