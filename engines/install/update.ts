import { messageOf, nextStepFor } from '../../core/errors.ts';
import { readState, type State } from '../../core/installation/state.ts';
import type { Context } from '../context.ts';
import { type Changed, type Consent, change } from './change.ts';
import { handOverUpdate } from './hand-over.ts';
import { isOwnPack } from './plan/own.ts';
import { newDisclosures, type Plan } from './plan/plan.ts';
import { planForeignUpdate, planOwnUpdate, type UpdateRequest } from './plan/update.ts';

export interface Updated {
  changes: Changed[];
  failures: { name: string; reason: string }[];
  /** Set when a newer toolkit ran the update, and has reported on it. */
  handedOver?: { exitCode: number };
}

export interface UpdateScope {
  /** Whether to update the toolkit and its own packs. */
  toolkit: boolean;
  /** The command line, for the toolkit that takes over. */
  argv: readonly string[];
}

/** The toolkit with its own packs, then each other pack. One that fails stays as it was, and the rest go on. */
export async function update(
  context: Context,
  consent: Consent,
  request: UpdateRequest,
  scope: UpdateScope,
): Promise<Updated> {
  const result: Updated = { changes: [], failures: [] };
  // What the user has agreed to stands, so only a pack that discloses more asks again.
  const ask = async (plan: Plan): Promise<void> => (newDisclosures(plan).length > 0 ? consent.ask(plan) : undefined);
  const attempt = async (name: string, work: () => Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      result.failures.push({ name, reason: messageOf(error) });
      context.warn([`${name} was not updated. ${messageOf(error)}`, nextStepFor(error) ?? []].flat().join('\n'));
    }
  };
  const perform = async (makePlan: (state: State) => Promise<Plan>): Promise<void> => {
    result.changes.push(await change(context, { ...consent, ask }, makePlan));
  };

  if (scope.toolkit) {
    await attempt('toolkit', async () => {
      const exitCode = consent.dryRun ? undefined : await handOverUpdate(context, request, scope.argv);
      if (exitCode === undefined) await perform((state) => planOwnUpdate(context, state, request));
      else result.handedOver = { exitCode };
    });
  }
  if (result.handedOver) return result;
  for (const name of Object.keys(readState(context.home).packs).filter((pack) => !isOwnPack(pack))) {
    await attempt(name, () => perform((state) => planForeignUpdate(context, state, name, request.force)));
  }
  return result;
}
