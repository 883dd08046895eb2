import { existsSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { machineOf } from '../edits/sharing.ts';
import { crypto } from '../system/builtins.ts';
import { readIfPresent } from '../system/files/read.ts';
import type { Home } from '../system/home.ts';
import type { State } from './state.ts';

const fileOf = (home: Home): string => home.folder('data', 'machine');

function notedIn({ ledger }: State): string | undefined {
  return ledger.flatMap(({ applied }) => applied.flatMap(({ edit }) => machineOf(edit) ?? []))[0];
}

/** For when the state is lost. A home that was restored from a backup would give another id. */
export function keepMachineId(home: Home, state: State): void {
  const id = notedIn(state);
  if (!id || existsSync(fileOf(home))) return;
  home.ensure('data');
  writeFileSync(fileOf(home), id, { mode: 0o600 });
}

/**
 * Tells this installation from others that share a host's file. It is not random, so an installation whose data dir
 * was deleted knows its own entries again. A host name would not do: it changes with the network.
 */
export function machineId(home: Home, state: State): string {
  const known = notedIn(state) ?? readIfPresent(fileOf(home))?.toString();
  if (known) return known;
  const stat = statSync(homedir(), { throwIfNoEntry: false });
  return crypto()
    .hash('sha256', JSON.stringify([home.root, stat?.ino, stat?.birthtimeMs]))
    .slice(0, 10);
}
