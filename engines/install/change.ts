import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { readState, type State } from '../../core/installation/state.ts';
import type { Context } from '../context.ts';
import { apply } from './apply/apply.ts';
import { withLock } from './apply/lock.ts';
import { removeHomeIfEmptied } from './apply/purge.ts';
import { sweep } from './apply/sweep.ts';
import { changesNothing, type Plan } from './plan/plan.ts';

export interface Consent {
  dryRun: boolean;
  /** Shows the plan, and throws unless the user agrees to it. */
  ask(plan: Plan): Promise<void>;
  show(plan: Plan): void;
}

export interface Changed {
  plan: Plan;
  applied: boolean;
  /** False if all was as asked already, which a dry run says too. */
  needed: boolean;
}

/** Plan, ask, apply: every command that changes the installation goes through here. */
export async function change(
  context: Context,
  consent: Consent,
  makePlan: (state: State) => Promise<Plan>,
): Promise<Changed> {
  const { home } = context;
  // The user is asked without the lock, so that a forgotten prompt holds up nobody.
  const agreed = await makePlan(readState(home));
  if (changesNothing(agreed)) {
    // A run that was killed after its last change leaves its lock and its staging folder behind.
    const untidy = existsSync(home.lock) || existsSync(home.folder('staging'));
    if (untidy && !consent.dryRun) await withLock(context, async () => sweep(home, readState(home)));
    return { plan: agreed, applied: false, needed: false };
  }
  consent.show(agreed);
  if (consent.dryRun) return { plan: agreed, applied: false, needed: true };
  await consent.ask(agreed);
  try {
    return await withLock(context, async () => {
      const state = readState(home);
      const plan = isDeepStrictEqual(state, agreed.before) ? agreed : await makePlan(state);
      await apply(context, plan);
      return { plan, applied: true, needed: true };
    });
  } finally {
    removeHomeIfEmptied(home);
  }
}
