// Whether a feature loses money, by a test that may be run any number of times.
//
// It bets, conversation by conversation, that those with cheap prompts are the held-out ones. If the feature changes
// nothing, the draw is independent of the cost and no bet has an edge, whatever the costs are like. The chance that the
// stake ever grows 20-fold is then at most 1 in 20 (Ville's inequality).
import { sum } from '../../core/sum.ts';
import { MIN_SESSIONS, ratio } from '../statistics.ts';
import { type RateSample, rateOf } from './difference.ts';

const GROWTH_THAT_PROVES = 20;
/** Bold bets find a large loss soon, and careful ones find a small loss at all. Each gets a part of the stake. */
const BOLDNESS = [0.35, 0.7, 0.95];
/** A loss may begin late, as with a new model, so a part of the stake is put in after each this many conversations. */
const ROUND = 200;

export function hasBothGroups(samples: readonly Pick<RateSample, 'isHeldOut'>[]): boolean {
  const heldOut = sum(samples, ({ isHeldOut }) => Number(isHeldOut));
  return Math.min(heldOut, samples.length - heldOut) >= MIN_SESSIONS;
}

/** `samples` are in the order of their draws. Their totals must show the loss too, since a few large savings can outweigh it. */
export function isLoss(samples: readonly RateSample[]): boolean {
  if (!hasBothGroups(samples) || rateOf(samples, false) <= rateOf(samples, true)) return false;
  const cheapness = cheapnessOf(samples);
  return sum(BOLDNESS, (boldness) => growthOf(samples, cheapness, boldness)) / BOLDNESS.length >= GROWTH_THAT_PROVES;
}

/** From -1 to 1, by each one's rank among those before it. */
function cheapnessOf(samples: readonly RateSample[]): number[] {
  const sorted: number[] = [];
  const leading = (isBefore: (earlier: number) => boolean): number => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (isBefore(sorted[middle] as number)) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return samples.map(({ amount, per }, at) => {
    const rate = ratio(amount, per);
    const [cheaper, dearer] = [leading((earlier) => earlier < rate), at - leading((earlier) => earlier <= rate)];
    sorted.splice(cheaper, 0, rate);
    return (dearer - cheaper) / (at + 1);
  });
}

function growthOf(samples: readonly RateSample[], cheapness: readonly number[], boldness: number): number {
  let [staked, reserve] = [0, 1];
  for (const [at, { share, isHeldOut }] of samples.entries()) {
    if (at % ROUND === 0) {
      const added = reserve / (at / ROUND + 2);
      staked += added;
      reserve -= added;
    }
    const chance = share + boldness * Math.min(share, 1 - share) * (cheapness[at] ?? 0);
    staked *= isHeldOut ? chance / share : (1 - chance) / (1 - share);
  }
  return staked + reserve;
}
