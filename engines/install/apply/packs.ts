import { messageOf } from '../../../core/errors.ts';
import { ownPacks, readState, type State, writeState } from '../../../core/installation/state.ts';
import type { Installer, SwitchResult } from '../../../core/session/install-steps.ts';
import { installStepsOf } from '../../../packs/registry.ts';
import type { Context } from '../../context.ts';
import { settleStatusLines } from '../plan/status-line.ts';
import { goalsFor } from '../plan/wiring.ts';
import { editFiles } from './edit-files.ts';
import { withLock } from './lock.ts';

/** Runs the packs' own install steps. */

export function installerFor(context: Context): Installer {
  return {
    withLock: (work) => withLock(context, work),
    async rewire(files) {
      const state = readState(context.home);
      settleStatusLines(state);
      writeState(context.home, state);
      const faults: string[] = [];
      for (const goal of await goalsFor(context.home, state)) {
        try {
          if (files.includes(goal.path)) editFiles(context, [goal]);
        } catch (error) {
          faults.push(messageOf(error));
        }
      }
      return faults;
    },
  };
}

export async function startPacks(context: Context, before: State, after: State): Promise<void> {
  for (const name of ownPacks(after).keys()) await (await installStepsOf(name)).start?.(context, before.packs[name]);
}

/** For the packs that leave. */
export async function stopPacks(context: Context, before: State, after: State): Promise<void> {
  for (const [name, { release }] of Object.entries(before.packs)) {
    const steps = release && !(name in after.packs) ? await installStepsOf(name) : {};
    if (!steps.stop) continue;
    context.progress.start(`Letting ${name} finish`);
    try {
      await steps.withdraw?.(context, installerFor(context));
      await steps.stop(context);
    } finally {
      context.progress.stop();
    }
  }
}

/** After `off` or `on`. */
export async function followSwitch(context: Context): Promise<SwitchResult[]> {
  const results: SwitchResult[] = [];
  for (const name of switchedPacks(context)) {
    const { followSwitch: follow } = await installStepsOf(name);
    if (follow) results.push(await withLock(context, () => follow(context, installerFor(context))));
  }
  return results;
}

/** The switch has to work with a damaged state too. */
function switchedPacks({ home, warn }: Context): string[] {
  try {
    return [...ownPacks(readState(home)).keys()];
  } catch (error) {
    warn(`${messageOf(error)} Base URLs were left as they are.`);
    return [];
  }
}
