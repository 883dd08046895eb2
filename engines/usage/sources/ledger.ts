import { hash } from 'node:crypto';
import { messageOf } from '../../../core/errors.ts';
import { type Database, openDatabase } from '../../../core/store/database.ts';
import type { KeptDatabase } from '../../../core/store/kept-database.ts';
import type { Home } from '../../../core/system/home.ts';
import type { Thread } from '../../../core/transcripts/events.ts';
import { fields, list } from '../../../core/transcripts/fields.ts';
import { bytesAt } from '../../../core/transcripts/lines.ts';
import type { Bookmark, TranscriptReader } from '../../../core/transcripts/reader.ts';
import { RequestSet } from '../../../core/transcripts/request-set.ts';
import { NO_COUNTS, TORN } from '../../../core/transcripts/rows.ts';
import type { Context } from '../../context.ts';
import type { SourceFile, Sources } from './find.ts';
import { pack, unpack } from './packed.ts';

const migrations = [
  `CREATE TABLE files (
    path TEXT PRIMARY KEY,
    format TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified REAL NOT NULL,
    bookmark TEXT NOT NULL,
    seal TEXT NOT NULL,
    skips TEXT NOT NULL,
    requests TEXT NOT NULL,
    lasting INTEGER NOT NULL
  )`,
];

/**
 * Raise this when a reader changes, to have every file that is still there read again. It starts each seal.
 * A migration could do the same, but a rollback would then refuse the database.
 */
const READERS_VERSION = 'v4 ';
const SEAL_BYTES = 512;
/** What was read is saved this often, so that a run that is stopped loses little. */
const SAVE_EVERY_BYTES = 64 * 1024 * 1024;

interface Entry extends SourceFile {
  format: string;
  bookmark: string;
  /** A digest of the file's start and of the bytes before the bookmark. While it holds, the file has only grown. */
  seal: string;
  skips: string;
  /** Packed groups, and last `{ totals }` with the packed totals of its sessions. */
  requests: string;
  /** 1 for a file in a host's own folder, whose requests still count after the host has deleted it. */
  lasting: number;
  /** `requests` as they were just read. */
  fresh?: RequestSet;
}

/** The requests of every transcript that has been read, with no text. A later run reads only what was appended. */
export class Ledger implements Disposable {
  private readonly context: Context;
  private readonly db: Database;
  private unsaved: Entry[] = [];

  constructor(context: Context) {
    this.context = context;
    this.db = open(context);
  }

  /** Returns how many of the files have been deleted since they were read, and which are exports. */
  readInto(requests: RequestSet, sources: Sources): { deletedFiles: number; exports: string[] } {
    const { progress } = this.context;
    const select = this.db.prepare<[string], Entry>('SELECT * FROM files WHERE path = ?');
    const present = new Map(sources.files.map((file) => [file.path, file]));
    const known = this.db.prepare<[], Pick<Entry, 'path' | 'lasting'>>('SELECT path, lasting FROM files').all();
    const gone = known.filter(({ path }) => !present.has(path) && sources.covers(path));
    const retained = gone.filter(({ lasting }) => lasting && sources.isDefault).map(({ path }) => path);

    progress.start(
      'Reading transcripts',
      sources.files.reduce((sum, { size }) => sum + size, 0),
    );
    const exports: string[] = [];
    const paths = new Map<Thread, string>();
    let [done, savedAt] = [0, 0];
    for (const path of [...present.keys(), ...retained].sort()) {
      const file = present.get(path);
      const stored = select.get(path);
      const entry = file ? this.refreshed(file, stored, sources, done) : stored;
      if (entry) addTo(requests, entry, (thread) => paths.set(thread, path));
      if (file && entry?.format === 'export' && entry.modified === file.modified) exports.push(path);
      const skips: Record<string, number> = JSON.parse((file && entry?.skips) ?? '{}');
      for (const [reason, count] of Object.entries(skips)) sources.skips.add(path, reason, count);
      done += file?.size ?? 0;
      progress.reach(done);
      if (done - savedAt < SAVE_EVERY_BYTES) continue;
      this.save();
      savedAt = done;
    }
    this.save(gone.filter(({ lasting }) => !lasting));
    for (const [{ thread }, cause] of requests.doubts()) sources.skips.add(paths.get(thread) ?? '', cause);
    progress.stop();
    return { deletedFiles: retained.length, exports };
  }

  [Symbol.dispose](): void {
    this.db.close();
  }

  /** What was read before stands if the file cannot be read now. */
  private refreshed(file: SourceFile, stored: Entry | undefined, sources: Sources, done: number): Entry | undefined {
    const lasting = Number(sources.isDefault || stored?.lasting === 1);
    try {
      const isDatabase = sources.readers.get(stored?.format ?? '')?.isDatabase && !file.storeOf;
      const isCurrent = stored?.seal.startsWith(READERS_VERSION) && !isDatabase;
      if (isCurrent && stored?.size === file.size && stored.modified === file.modified) {
        if (stored.lasting !== lasting) this.unsaved.push({ ...stored, lasting });
        return stored;
      }
      const resumed = stored && hasOnlyGrown(file, stored) ? stored : undefined;
      const format = resumed?.format ?? sources.formatOf(file);
      const reader = sources.readers.get(format ?? '');
      if (!format || !reader) return stored?.lasting && sources.isDefault ? stored : undefined;
      // A host deletes old sessions from its database as another deletes files.
      const earlier = resumed ?? (reader.isDatabase && sources.isDefault ? stored : undefined);
      const entry = { ...file, format, lasting, ...this.read(file, reader, done, resumed, earlier) };
      this.unsaved.push(entry);
      return entry;
    } catch (error) {
      sources.skips.addError(file.path, error);
      return stored;
    }
  }

  private read(
    { path }: SourceFile,
    reader: TranscriptReader,
    done: number,
    resumed?: Entry,
    earlier?: Entry,
  ): Pick<Entry, 'bookmark' | 'seal' | 'skips' | 'requests' | 'fresh'> {
    const { home, progress } = this.context;
    const bookmark: Bookmark = resumed ? JSON.parse(resumed.bookmark) : { offset: 0 };
    const skips = new Map<string, number>(Object.entries(JSON.parse(resumed?.skips ?? '{}')));
    // These are about the file's end, which has moved.
    for (const reason of [TORN, NO_COUNTS]) skips.delete(reason);
    const requests = new RequestSet();
    if (earlier) addTo(requests, earlier);
    const events = reader.read(path, {
      requestsOnly: true,
      bookmark,
      home,
      skip: (reason) => skips.set(reason, (skips.get(reason) ?? 0) + 1),
      total: (total) => requests.totals.add(total),
      reach: (offset) => progress.reach(done + offset),
    });
    for (const event of events) if (event.type === 'request') requests.add(event);
    return {
      bookmark: JSON.stringify(bookmark),
      seal: sealOf(path, bookmark.offset),
      skips: JSON.stringify(Object.fromEntries(skips)),
      requests: JSON.stringify([...pack(requests.all()), { totals: pack(requests.totals.all()) }]),
      fresh: requests,
    };
  }

  private save(forgotten: readonly { path: string }[] = []): void {
    const entries = this.unsaved;
    this.unsaved = [];
    if (entries.length + forgotten.length === 0) return;
    try {
      const insert = this.db.prepare(`INSERT OR REPLACE INTO files
        VALUES (@path, @format, @size, @modified, @bookmark, @seal, @skips, @requests, @lasting)`);
      const remove = this.db.prepare('DELETE FROM files WHERE path = ?');
      this.db
        .transaction(() => {
          for (const entry of entries) insert.run(entry);
          for (const { path } of forgotten) remove.run(path);
        })
        .immediate();
    } catch (error) {
      this.context.warn(`The totals are right, but could not be saved for later: ${messageOf(error)}`);
    }
  }
}

export function keptUsage(home: Home): KeptDatabase {
  return { path: home.folder('data', 'usage.db'), holds: 'the usage counted from transcripts', schema: { migrations } };
}

function open({ home, warn }: Context): Database {
  try {
    home.ensure('data');
    return openDatabase(home, keptUsage(home).path, { migrations });
  } catch (error) {
    warn(`${messageOf(error)} This run counts only the transcripts that are there now, and saves nothing.`);
    return openDatabase(home, ':memory:', { migrations });
  }
}

function addTo(set: RequestSet, { fresh, requests }: Entry, note?: (thread: Thread) => void): void {
  const groups = fresh ? [] : list(JSON.parse(requests));
  for (const request of fresh?.all() ?? unpack(groups)) if (set.add(request)) note?.(request.thread);
  for (const total of fresh?.totals.all() ?? unpack(fields(groups.at(-1)).totals)) set.totals.add(total);
}

function hasOnlyGrown(file: SourceFile, stored: Entry): boolean {
  const { offset }: Bookmark = JSON.parse(stored.bookmark);
  return offset > 0 && file.size > stored.size && sealOf(file.path, offset) === stored.seal;
}

function sealOf(path: string, offset: number): string {
  if (offset === 0) return READERS_VERSION;
  const length = Math.min(offset, SEAL_BYTES);
  return (
    READERS_VERSION + hash('sha256', Buffer.concat([bytesAt(path, 0, length), bytesAt(path, offset - length, length)]))
  );
}
