import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { readState, writeState } from '../../../core/installation/state.ts';
import type { Context } from '../../context.ts';
import { withLock } from '../apply/lock.ts';
import { isStateDamaged } from './damage.ts';
import { scanInstallation } from './scan.ts';

/** Sets a damaged state aside, and rebuilds it from its copy or, failing that, from the files on disk. */
export function recoverState(context: Context): Promise<void> {
  const { home, warn } = context;
  return withLock(context, async () => {
    if (!isStateDamaged(home)) return;
    const aside = existsSync(home.stateFile) && join(home.root, `state.damaged-${Date.now()}.json`);
    if (aside) copyFileSync(home.stateFile, aside);
    const hasCopy = !isStateDamaged(home, home.stateCopy);
    writeState(home, hasCopy ? readState(home, home.stateCopy) : await scanInstallation(context));
    const how = hasCopy
      ? 'from its copy'
      : 'from the installed files; sources, pins and trusted keys have to be given again';
    warn(
      `${home.stateFile} was ${aside ? `corrupt. It was set aside as ${aside}, and` : 'missing. It was'} rebuilt ${how}.`,
    );
  });
}
