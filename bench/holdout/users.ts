// Made-up users, whose conversations differ in cost as much as real ones do.
import { changeInterval } from '../../engines/holdout/difference.ts';
import { hasBothGroups, isLoss } from '../../engines/holdout/loss.ts';

/** The standard deviations of the logarithms of a conversation's prompts, and of their mean cost, as in public transcripts. */
export const USUAL = { prompts: 1, cost: 1.2 };

/**
 * `factor` multiplies the cost of a treated conversation, and may depend on its number and its prompts. So may `share`,
 * and `drift`, which multiplies the cost in both groups.
 */
export function conversations(random, count, { factor = () => 1, share = () => 0.1, drift = () => 1, spread = USUAL }) {
  const logNormal = (sd) => Math.exp(sd * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random()));
  return Array.from({ length: count }, (_, n) => {
    const per = Math.ceil(4 * logNormal(spread.prompts));
    const isHeldOut = random() < share(n);
    const amount = per * logNormal(spread.cost) * drift(n) * (isHeldOut ? 1 : factor(n, per));
    return { share: share(n), isHeldOut, amount, per };
  });
}

/** After how many conversations the feature backs off, with a look after each `step` of them. */
export function stopsAt(all, step) {
  for (let seen = step; seen <= all.length; seen += step) if (isLoss(all.slice(0, seen))) return seen;
  return Number.POSITIVE_INFINITY;
}

/** Whether the interval holds the true change. `undefined` where there is none to give. */
export function covers(all, factor) {
  const interval = hasBothGroups(all) ? changeInterval(all) : null;
  return interval ? interval[0] <= factor - 1 && factor - 1 <= interval[1] : undefined;
}
