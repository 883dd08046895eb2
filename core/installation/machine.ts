import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { machineOf } from '../edits/sharing.ts';
import { crypto } from '../runtime/builtins.ts';
import type { Home } from './home.ts';
import type { State } from './state.ts';

/**
 * Tells this installation from others that share a host's file. It is not random, so an installation whose data dir
 * was deleted knows its own entries again. A host name would not do: it changes with the network.
 */
export function machineId(home: Home, { ledger }: State): string {
  const noted = ledger.flatMap(({ applied }) => applied.flatMap(({ edit }) => machineOf(edit) ?? []))[0];
  if (noted) return noted;
  const stat = statSync(homedir(), { throwIfNoEntry: false });
  return crypto()
    .hash('sha256', JSON.stringify([home.root, stat?.ino, stat?.birthtimeMs]))
    .slice(0, 10);
}
