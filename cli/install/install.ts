import { readState, writeState } from '../../core/installation/state.ts';
import { withLock } from './apply/lock.ts';
import { type Changed, type Consent, change } from './change.ts';
import type { Context } from './context.ts';
import { type InstallRequest, planInstall, sourceFor } from './plan/install.ts';
import { UnreachableError } from './source/unreachable.ts';

export async function install(context: Context, consent: Consent, request: InstallRequest): Promise<Changed> {
  try {
    return await change(context, consent, (state) => planInstall(context, state, request));
  } catch (error) {
    if (!(error instanceof UnreachableError) || consent.dryRun) throw error;
    const pending = await recordPending(context, request, error.message);
    if (pending.length === 0) throw error;
    const next = `${error.next} No host was wired: ${pending.join(', ')} stays inert until "${context.command('plugin update')}" finishes the install.`;
    throw new UnreachableError(error.message, { next, cause: error });
  }
}

/** Remembers what was asked for, and for which hosts. A pack that is already installed stays as it is. */
function recordPending(context: Context, request: InstallRequest, reason: string): Promise<string[]> {
  return withLock(context, async () => {
    const state = readState(context.home);
    const source = sourceFor(context, state, request.from);
    const pending = [...request.packs].filter(([name]) => !state.packs[name]?.release);
    for (const [name, placements] of pending) {
      state.packs[name] = { phase: 'pending', placements: [...placements], overrides: [], reason, source };
    }
    writeState(context.home, state);
    return pending.map(([name]) => name);
  });
}
