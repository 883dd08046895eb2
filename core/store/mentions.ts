import { createReadStream, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { createZstdDecompress } from 'node:zlib';
import { messageOf, ToolkitError } from '../errors.ts';
import type { Home } from '../system/home.ts';
import type { ArchiveStore } from './archive.ts';
import { connect } from './database.ts';

const MENTION = /expand ([0-9a-f]{10,64})/g;
/** More than the longest mention, so one that two chunks share is seen whole. */
const OVERLAP = 80;
const ROWS_AT_ONCE = 200;

/** The files at or below a path. A host follows links, so this does too, but enters no folder twice. */
export function filesAt(path: string, entered = new Set<string>()): string[] {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat?.isFile() ? [path] : [];
  if (entered.has(realpathSync(path))) return [];
  entered.add(realpathSync(path));
  return readdirSync(path).flatMap((name) => filesAt(join(path, name), entered));
}

export function isDatabase(file: string): boolean {
  return file.endsWith('.db');
}

export function idsIn(text: string): string[] {
  return [...text.matchAll(MENTION)].map(([, id = '']) => id);
}

/** These originals, and then those that they name, as a stretch names its results. `left` is how many may follow. */
export function* withNamed(
  archive: ArchiveStore,
  ids: Iterable<string>,
  project?: string,
): Generator<{ id: string; content: Buffer; left: number }> {
  const all = new Set(ids);
  let taken = 0;
  for (const id of all) {
    taken++;
    const found = archive.get(id, project);
    if (found.state !== 'found') continue;
    for (const named of idsIn(found.content.toString('latin1'))) all.add(named);
    yield { id, content: found.content, left: all.size - taken };
  }
}

/** The ids that a host's file points at. It is searched as text, so that a row of an unknown kind counts too. */
export async function idsMentionedIn(home: Home, file: string): Promise<Set<string>> {
  const ids = new Set<string>();
  try {
    for await (const text of isDatabase(file) ? valuesIn(home, file) : chunksOf(file))
      for (const id of idsIn(text)) ids.add(id);
  } catch (cause) {
    throw new ToolkitError(`${file} may point at originals and cannot be read: ${messageOf(cause)}`, {
      next: 'Mend that file, or move it out of its folder.',
      cause,
    });
  }
  return ids;
}

async function* chunksOf(file: string): AsyncGenerator<string> {
  const raw = createReadStream(file);
  // An error of either stream ends the loop below.
  const bytes = file.endsWith('.zst') ? pipeline(raw, createZstdDecompress(), () => {}) : raw;
  let text = '';
  for await (const chunk of bytes) {
    text = text.slice(-OVERLAP) + chunk.toString('latin1');
    yield text;
  }
}

/** SQLite splits a long value over pages, so the file's own bytes would not do. */
async function* valuesIn(home: Home, file: string): AsyncGenerator<string> {
  const db = connect(home, file, { readonly: true, fileMustExist: true });
  try {
    const tables = db.prepare<[], string>("SELECT name FROM pragma_table_list WHERE type = 'table'").pluck().all();
    let count = 0;
    for (const table of tables) {
      const rows = db.prepare<[], unknown[]>(`SELECT * FROM "${table.replaceAll('"', '""')}"`).raw();
      for (const row of rows.iterate()) {
        yield row.join('\n');
        // The process that sweeps also answers hooks.
        if (++count % ROWS_AT_ONCE === 0) await setImmediate();
      }
    }
  } finally {
    db.close();
  }
}
