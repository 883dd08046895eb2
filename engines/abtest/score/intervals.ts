import { sum } from '../../../core/sum.ts';
import type { Interval } from '../../statistics.ts';

/** Intervals for a handful of tasks. A bootstrap of so few is far too narrow, so these use Student's t. */

/** The chance that |t| is below `tan(angle) * sqrt(freedom)`: the finite series for whole degrees of freedom. */
function within(angle: number, freedom: number): number {
  const isOdd = freedom % 2 === 1;
  const cosine = Math.cos(angle);
  let [series, term] = [0, isOdd ? cosine : 1];
  for (let power = isOdd ? 1 : 0; power <= freedom - 2; power += 2) {
    series += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return isOdd ? ((angle + Math.sin(angle) * series) * 2) / Math.PI : Math.sin(angle) * series;
}

/** How many standard errors a two-sided interval reaches to each side. */
export function criticalValue(confidence: number, freedom: number): number {
  const whole = Math.min(1000, Math.max(1, Math.floor(freedom + 1e-9)));
  let [low, high] = [0, Math.PI / 2];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (within(middle, whole) < confidence) low = middle;
    else high = middle;
  }
  return Math.tan(low) * Math.sqrt(whole);
}

export function mean<T>(items: readonly T[], valueIn: (item: T) => number): number {
  return sum(items, valueIn) / items.length;
}

/**
 * Half the width of a statistic's interval, from leaving out each task in turn. Where a few tasks have most of the
 * `weight`, it is as wide as for those few. Not finite if the data cannot bound it.
 */
export function marginOf<T>(
  tasks: readonly T[],
  statistic: (tasks: readonly T[]) => number,
  confidence: number,
  weight: (task: T) => number = () => 1,
): number {
  if (tasks.length < 2) return Number.POSITIVE_INFINITY;
  const values = tasks.map((_, left) => statistic(tasks.toSpliced(left, 1)));
  const centre = mean(values, (value) => value);
  const error = Math.sqrt((tasks.length - 1) * mean(values, (value) => (value - centre) ** 2));
  const effective = sum(tasks, weight) ** 2 / sum(tasks, (task) => weight(task) ** 2);
  return error * criticalValue(confidence, effective - 1);
}

/** Wilson's interval of a share, which keeps its width at 0 and 1. */
export function wilson(share: number, count: number, confidence: number): Interval {
  const pull = criticalValue(confidence, Number.POSITIVE_INFINITY) ** 2 / count;
  const margin = Math.sqrt(pull * (share * (1 - share) + pull / 4));
  return [Math.max(0, (share + pull / 2 - margin) / (1 + pull)), Math.min(1, (share + pull / 2 + margin) / (1 + pull))];
}

/** Half the width of Bonett and Price's interval for a difference of paired shares, which is not 0 when all pairs agree. */
export function pairedMargin(gained: number, lost: number, pairs: number, confidence: number): number {
  const [up, down] = [(gained + 1) / (pairs + 2), (lost + 1) / (pairs + 2)];
  return criticalValue(confidence, Number.POSITIVE_INFINITY) * Math.sqrt((up + down - (up - down) ** 2) / (pairs + 2));
}
