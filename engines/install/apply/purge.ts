import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { presentProcesses } from '../../../core/installation/presence.ts';
import { listIfPresent } from '../../../core/system/files/read.ts';
import { removeIfEmpty } from '../../../core/system/files/remove.ts';
import type { Home } from '../../../core/system/home.ts';
import type { Context } from '../../context.ts';
import { openIfPresent } from '../../store.ts';
import { discard } from '../artifacts/discard.ts';

const EXIT_WAIT_MS = 4000;

/** Our processes end by themselves once no pack is left. We never signal one: its id may be another's by now. */
export async function awaitOurProcesses({ home, warn }: Context): Promise<void> {
  const deadline = Date.now() + EXIT_WAIT_MS;
  while (presentProcesses(home).length > 0 && Date.now() < deadline) await sleep(50);
  const left = presentProcesses(home);
  if (left.length > 0) warn(`Process ${left.join(', ')} may still be running. It ends with the agent that started it.`);
}

export function purgePack({ home, config }: Context, name: string): void {
  discard(home.folder('packs', name));
  // A repair kept these, and the pack's rows cannot be taken out of a damaged file.
  for (const file of listIfPresent(home.folder('data')))
    if (file.startsWith(`${basename(home.store)}.damaged-`)) discard(home.folder('data', file));
  using store = openIfPresent({ home, config });
  store?.forgetPack(name);
}

export function emptyHome(home: Home): void {
  // Drafts and damaged states lie beside the files that they stand for.
  const strays = listIfPresent(home.root).filter((name) => /\.toolkit-draft|^state\.damaged-/.test(name));
  for (const path of [...strays.map((name) => join(home.root, name)), ...home.contents]) discard(path);
}

/** The last step, once the lock is released. The folder stays if it holds files that are not ours. */
export function removeHomeIfEmptied(home: Home): void {
  const ours = [...home.contents, home.lock];
  if (listIfPresent(home.root).some((name) => ours.includes(join(home.root, name)))) return;
  discard(home.marker);
  removeIfEmpty(home.root);
}
