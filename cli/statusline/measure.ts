import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { announcePresence } from '../../core/installation/presence.ts';
import { storeExists } from '../../core/store/store.ts';
import { listIfPresent } from '../../core/system/files/read.ts';
import { DAY_MS } from '../../core/time.ts';
import { netSaving } from '../../engines/replay/recorded/net-saving.ts';
import { readHistory } from '../../engines/usage/context/history.ts';
import { openScope } from '../../engines/usage/sources/scope.ts';
import { createContext } from '../context.ts';
import { isSessionId, notesFolder, writeNote } from './saving.ts';

const KEEP_MS = 7 * DAY_MS;
const LEAST_REST_MS = 10_000;
/** It rests this many times as long as it ran, so a huge session takes a twentieth of one core at most. */
const REST_FACTOR = 20;

/** Prices one session as `stats --pack NAME --path TRANSCRIPT` does, and leaves the figure for the status line. */
export async function measureSession([session, ...transcripts]: string[]): Promise<void> {
  const context = createContext();
  const { home } = context;
  if (!isSessionId(session) || !transcripts[0] || !storeExists(home)) return;
  // An uninstall waits for this process, which would otherwise write into the data dir after it.
  announcePresence(home);
  const { size } = statSync(transcripts[0]);
  const scope = await openScope(context, { path: transcripts.filter((path) => existsSync(path)) });
  const { net } = await netSaving(scope, await readHistory(scope));
  const notBefore = Date.now() + Math.max(LEAST_REST_MS, REST_FACTOR * performance.now());
  writeNote(home, session, { net: net ?? undefined, size, notBefore });

  for (const name of listIfPresent(notesFolder(home))) {
    const path = join(notesFolder(home), name);
    if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - KEEP_MS) rmSync(path, { force: true });
  }
}
