import { constants, copyFileSync, existsSync, linkSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../../core/installation/home.ts';
import type { Runtime } from '../../../core/installation/state.ts';
import { executableName } from '../../../core/runtime/targets.ts';
import { discard } from './discard.ts';
import { damageTo, storedPath } from './stored.ts';

export async function damageToLauncher(home: Home, runtime: Runtime): Promise<string | undefined> {
  const expected = runtime.stored.entries[executableName('toolkit', runtime.target)];
  return expected ? damageTo(home.launcher, expected) : `${home.launcher} is not the recorded binary`;
}

/** Activates a stored runtime with one rename. Processes that run the old one keep running it. */
export function activate(home: Home, runtime: Runtime): void {
  const binary = storedPath(home, runtime.stored, executableName('toolkit', runtime.target));
  const draft = join(home.ensure('staging'), 'launcher');
  discard(draft);
  try {
    linkSync(binary, draft);
  } catch {
    copyFileSync(binary, draft, constants.COPYFILE_FICLONE);
  }
  home.ensure('bin');
  // Windows cannot overwrite a running program, only rename it aside.
  if (process.platform === 'win32' && existsSync(home.launcher)) {
    renameSync(home.launcher, home.folder('staging', `replaced-${process.hrtime.bigint()}`));
  }
  renameSync(draft, home.launcher);
}
