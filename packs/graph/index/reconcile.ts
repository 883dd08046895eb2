import type { Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { digestOf } from '../../../core/system/files/digest.ts';
import { pacer } from '../files/pace.ts';
import { withoutSecrets } from '../files/secrets.ts';
import { skipByText } from '../files/skip.ts';
import { loadText, stampOf } from '../files/text.ts';
import type { WalkEntry } from '../files/walk.ts';
import type { Structure } from '../syntax/structure.ts';
import type { FileRow, IndexWriter } from './writer.ts';

export type Parse = (path: string, text: string) => Promise<Structure>;

/** What a walk found at or below one path. */
export interface WalkResult {
  under: string;
  entries: WalkEntry[];
}

export interface IndexChanges {
  gone: FileRow[];
  unverified: { entry: WalkEntry; before: FileRow | undefined }[];
}

/** The coarsest clock of a file system. A file this new can change again and keep its stamp. */
const TICK_MS = 2000;
const TOO_RECENT = '~';

function recordedStamp(stat: Stats): string {
  return (Math.abs(Date.now() - stat.ctimeMs) < TICK_MS ? TOO_RECENT : '') + stampOf(stat);
}

function hashOf(text: string): string {
  return digestOf(text).sha256.slice(0, 32);
}

export function isCurrent(root: string, before: Omit<FileRow, 'id'>, stat: Stats): boolean {
  if (before.stamp === stampOf(stat)) return true;
  if (before.stamp !== TOO_RECENT + stampOf(stat)) return false;
  const { text, skip } = loadText(join(root, before.path));
  return text === undefined ? skip === before.skip : hashOf(text) === before.hash;
}

/** Needs no lock. It also lists files that were too recent to trust their stamp: with a new one, they need not be read again. */
export function compare(root: string, writer: IndexWriter, walks: readonly WalkResult[]): IndexChanges {
  const recorded = new Map(walks.flatMap(({ under }) => writer.recordedUnder(under)).map((row) => [row.path, row]));
  const unverified: IndexChanges['unverified'] = [];
  for (const entry of walks.flatMap(({ entries }) => entries)) {
    const before = recorded.get(entry.path);
    recorded.delete(entry.path);
    const isSame = entry.skip
      ? before?.skip === entry.skip && before.stamp === ''
      : before && before.stamp === recordedStamp(entry.stat) && isCurrent(root, before, entry.stat);
    if (!isSame) unverified.push({ entry, before });
  }
  return { gone: [...recorded.values()], unverified };
}

/** Writes the differences, and returns how many files an answer could tell apart from before. */
export async function apply(
  root: string,
  writer: IndexWriter,
  { gone, unverified }: IndexChanges,
  parse: Parse,
): Promise<number> {
  const pause = pacer();
  let changed = gone.length;
  for (const row of gone) writer.remove(row);
  for (const { entry, before } of unverified) {
    await pause();
    const { path } = entry;
    const stamp = entry.skip ? '' : recordedStamp(entry.stat);
    const { text, skip: unloaded } = entry.skip ? { text: undefined, skip: entry.skip } : loadText(join(root, path));
    const hash = text === undefined ? null : hashOf(text);
    const skip = unloaded ?? skipByText(basename(path), text ?? '');
    if (before && before.hash === hash && before.skip === (skip ?? null)) {
      writer.restamp(before, stamp);
      continue;
    }
    if (before) writer.remove(before);
    if (skip || text === undefined || hash === null) writer.addSkipped(path, stamp, skip ?? 'unreadable', hash);
    else {
      const kept = withoutSecrets(path, text);
      writer.add({ id: before?.id, path, stamp, hash, text: kept }, await parse(path, kept));
    }
    changed++;
  }
  return changed;
}
