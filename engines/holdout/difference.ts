// How much a rate differs between the two groups. A few conversations make most of a bill, so a formula that assumes
// a bell curve, or resampling a small holdout, gives too narrow an interval. This one rests on the draw alone.
import { sum } from '../../core/sum.ts';
import { type Interval, quantile, ratio, seededRandom } from '../statistics.ts';

const SHUFFLES = 1000;

/** One conversation's part in a rate, such as its cost (`amount`) and its prompts (`per`). */
export interface RateSample {
  /** The chance that it had of being held out. */
  share: number;
  isHeldOut: boolean;
  amount: number;
  per: number;
}

/** If the share was changed on the way, each conversation stands for as many as its chance of being in its group says. */
function weightOf({ share }: RateSample, isHeldOut: boolean): number {
  return 1 / (isHeldOut ? share : 1 - share);
}

export function rateOf(samples: readonly RateSample[], isHeldOut: boolean): number {
  const group = samples.filter((sample) => sample.isHeldOut === isHeldOut);
  const total = (key: 'amount' | 'per'): number => sum(group, (sample) => weightOf(sample, isHeldOut) * sample[key]);
  return ratio(total('amount'), total('per'));
}

/**
 * The 95% interval of the treated group's rate over the holdout's, less 1. It holds each factor that, once taken out of the
 * treated conversations, leaves the real groups no further apart than shuffled ones. `null` if it has no upper end.
 */
export function changeInterval(samples: readonly RateSample[]): Interval | null {
  const observed = ratio(rateOf(samples, false), rateOf(samples, true));
  if (observed === 0) return null;
  const random = seededRandom();
  const strata = [...Map.groupBy(samples, ({ share }) => share).values()];
  const factors = Array.from({ length: SHUFFLES }, () => factorThatMatches(observed, shuffled(strata, random)));
  const [low, high] = [quantile(factors, 0.025), quantile(factors, 0.975)];
  return Number.isFinite(high) ? [low - 1, high - 1] : null;
}

/** A shuffled group's amounts, by the group that they really were in. */
interface Mixture {
  treated: number;
  heldOut: number;
  per: number;
}

/** Each share keeps its number of held-out conversations. */
function shuffled(strata: readonly RateSample[][], random: () => number): Record<'treated' | 'heldOut', Mixture> {
  const groups = { treated: { treated: 0, heldOut: 0, per: 0 }, heldOut: { treated: 0, heldOut: 0, per: 0 } };
  for (const stratum of strata) {
    let wanted = sum(stratum, ({ isHeldOut }) => Number(isHeldOut));
    let left = stratum.length;
    for (const sample of stratum) {
      const isPicked = random() * left-- < wanted;
      const [group, weight] = [isPicked ? groups.heldOut : groups.treated, weightOf(sample, isPicked)];
      if (isPicked) wanted -= 1;
      group[sample.isHeldOut ? 'heldOut' : 'treated'] += weight * sample.amount;
      group.per += weight * sample.per;
    }
  }
  return groups;
}

/** The factor f at which the shuffled groups' ratio is `observed / f`, with treated amounts divided by f: a quadratic. */
function factorThatMatches(observed: number, { treated, heldOut }: ReturnType<typeof shuffled>): number {
  const a = treated.heldOut / treated.per;
  const b = treated.treated / treated.per - (observed * heldOut.heldOut) / heldOut.per;
  const c = (observed * heldOut.treated) / heldOut.per;
  // No factor tells such a shuffle from the real groups.
  if (a === 0 && b <= 0) return Number.POSITIVE_INFINITY;
  const root = Math.sqrt(b * b + 4 * a * c);
  return b > 0 ? (2 * c) / (b + root) : (root - b) / (2 * a);
}
