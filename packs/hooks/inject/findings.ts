import { injectBudget } from '../../../core/config/settings.ts';
import { messageOf, nextStepFor } from '../../../core/errors.ts';
import { inject } from '../../../core/kernel/inject.ts';
import type { PackContext } from '../../../core/session/context.ts';
import type { Finding } from '../../../core/session/pack.ts';
import { loadTokenCounter } from '../../../core/tokens/count.ts';
import { chosenModes } from './modes.ts';

/** A mode that is switched on and would reach no session. */
export async function modeFindings(context: PackContext): Promise<Finding[]> {
  const { items, faults } = chosenModes(context);
  const budget = context.config.get(injectBudget);
  const { shares } = await inject([{ from: 'hooks/inject', items }], { budget, loadCounter: loadTokenCounter });
  const omitted = shares.flatMap((share) => share.omitted);
  return [
    ...faults.map((fault) => ({ reason: messageOf(fault).replace(/\.$/, ''), step: nextStepFor(fault) })),
    ...omitted.map(({ id }) => ({
      reason: `the mode "${id}" does not fit in ${budget} tokens`,
      step: `Shorten it, or raise ${injectBudget.key}.`,
    })),
  ];
}
