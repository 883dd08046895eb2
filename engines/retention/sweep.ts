// An original goes only when it is idle and no conversation that a host could resume points at it.
import { statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { PackSession } from '../../core/session/session.ts';
import { filesAt, idsMentionedIn, isDatabase, withNamed } from '../../core/store/mentions.ts';
import { type Store, storeExists } from '../../core/store/store.ts';
import type { Env, Home } from '../../core/system/home.ts';
import { DAY_MS } from '../../core/time.ts';
import { hosts } from '../../hosts/registry.ts';
import { STRETCH_SUBJECT } from '../../packs/compact/index.ts';
import { conversationFolders, type HostPath, rememberFolders } from './conversation-folders.ts';

/** Above this share of the size limit, originals go before their age limit, until the archive is down to the second. */
const [CROWDED, ROOMY] = [0.9, 0.8];
/** A conversation that is under way may not be on disk yet. */
const MIN_IDLE_MS = DAY_MS;
/** Hooks wait for the write lock, so it is held for few at a time. */
const EXPIRE_AT_ONCE = 64;

interface Idle {
  id: string;
  usedAt: number;
  bytes: number;
  /** The hosts that were given its id. */
  givenTo: string[];
}

/** Returns how many originals expired, or would. It throws, having deleted none, if a conversation cannot be read. */
export async function sweepArchive(home: Home, store: Store, env: Env, { dryRun = false } = {}): Promise<number> {
  const { archive } = store;
  const { maxBytes, maxDays, keepsResumable = true } = archive.retention();
  const dueBefore = archive.now() - maxDays * DAY_MS;
  const isCrowded = archive.storedBytes > CROWDED * maxBytes || archive.isFull;
  const idleSince = isCrowded ? Math.max(dueBefore, archive.now() - MIN_IDLE_MS) : dueBefore;
  let unused = idleOriginals(store, idleSince);
  if (keepsResumable) {
    const folders = await conversationFolders(store, env);
    if (!dryRun) rememberFolders(store, folders);
    unused = await notPointedAt(home, store, unused, folders, dryRun);
    // What a command printed may have gone to an agent that we know nothing of.
    unused = unused.filter(({ usedAt, givenTo }) => usedAt < dueBefore || givenTo.every((host) => host in hosts));
    unused = await notInStretches(store, unused);
  }

  let left = archive.storedBytes;
  const going: string[] = [];
  for (const { id, usedAt, bytes } of unused) {
    if (usedAt >= dueBefore && going.length > 0 && left <= ROOMY * maxBytes) break;
    going.push(id);
    left -= bytes;
  }
  if (dryRun) return going.length;
  let expired = 0;
  for (let at = 0; at < going.length; at += EXPIRE_AT_ONCE) {
    expired += archive.expire(going.slice(at, at + EXPIRE_AT_ONCE), idleSince);
    await setImmediate();
  }
  archive.forgetLongExpired();
  return expired;
}

/** For a process whose real work is another. After a fault the originals stay, and "plugin clean" names it. */
export async function sweepQuietly(session: PackSession): Promise<void> {
  try {
    if (storeExists(session.home)) await sweepDaily(session.home, session.context.store(), session.env);
  } catch {
    // It is tried again tomorrow.
  }
}

/** Sweeps once a day among all processes, since it may read every conversation on the machine. */
async function sweepDaily(home: Home, store: Store, env: Env): Promise<void> {
  rememberFolders(store, await conversationFolders(store, env));
  const now = store.archive.now();
  const last = store.db.prepare<[], number>('SELECT at FROM archive_sweep').pluck().get() ?? 0;
  if (Math.abs(now - last) < DAY_MS) return;
  if (store.db.prepare('UPDATE archive_sweep SET at = ? WHERE at = ?').run(now, last).changes > 0)
    await sweepArchive(home, store, env);
}

/** Those that were used longest ago come first. */
function idleOriginals({ db }: Store, since: number): Idle[] {
  return db
    .prepare<[number], Omit<Idle, 'givenTo'> & { givenTo: string }>(`
      SELECT id, used_at AS usedAt, coalesce(length(deflated), 0) AS bytes,
             (SELECT json_group_array(DISTINCT host) FROM decisions WHERE archive_id = id) AS givenTo
      FROM originals LEFT JOIN original_bodies USING (id)
      WHERE expired_at IS NULL AND used_at < ? ORDER BY used_at`)
    .all(since)
    .map((row) => ({ ...row, givenTo: JSON.parse(row.givenTo) }));
}

async function notPointedAt(
  home: Home,
  store: Store,
  idle: readonly Idle[],
  folders: readonly HostPath[],
  dryRun: boolean,
): Promise<Idle[]> {
  const open = new Map(idle.map((original) => [original.id, original]));
  const hold = (id: string, host: string, file?: string): void => {
    if (open.delete(id) && file && !dryRun) store.archive.noteConversation(id, host, file);
  };
  const noted = store.db.prepare<[string], string>('SELECT path FROM original_conversations WHERE id = ?').pluck();
  for (const { id, givenTo } of idle) {
    if (noted.all(id).some(isThere)) open.delete(id);
    // Such a host may be able to resume it for good, and the data dir is there for as long as the archive is.
    const unseen = givenTo.find((host) => host in hosts && !hosts[host]?.transcripts);
    if (unseen) hold(id, unseen, home.root);
  }

  // A fork copies its parent's notices, and a host may move a conversation's file. No hook tells of either.
  for (const { host, path } of open.size > 0 ? folders : []) {
    for (const file of filesAt(path)) {
      if (open.size === 0) break;
      // A database outlives the conversations in it, so it is asked each time.
      for (const id of await idsMentionedIn(home, file)) hold(id, host, isDatabase(file) ? undefined : file);
    }
  }
  return [...open.values()];
}

/** A conversation names a folded stretch, and only the stretch names its results. */
async function notInStretches({ db, archive }: Store, unused: readonly Idle[]): Promise<Idle[]> {
  const open = new Map(unused.map((original) => [original.id, original]));
  const stretches = db.prepare<[string], string>('SELECT id FROM original_owners WHERE instr(subject, ?) = 1').pluck();
  const staying = stretches.all(STRETCH_SUBJECT).filter((id) => !open.has(id));
  for (const { id } of withNamed(archive, staying)) {
    open.delete(id);
    if (open.size === 0) break;
    await setImmediate();
  }
  return [...open.values()];
}

/** Unlike `existsSync`, it throws for a file that we may not look at. */
function isThere(file: string): boolean {
  return statSync(file, { throwIfNoEntry: false }) !== undefined;
}
