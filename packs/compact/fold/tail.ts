import type { Round } from './rounds.ts';
import { workBytes } from './rounds.ts';

/** To reach its least number of rounds, a tail may grow to this many times its size. */
const STRETCH = 2;

/**
 * The latest rounds, which stay whole. The last one always does, since the model has not read its results yet. A round
 * that is too large is passed over, so that one huge result does not cost the rounds before it.
 */
export function tailOf(rounds: readonly Round[], least: { bytes: number; rounds: number }): Set<Round> {
  const tail = new Set<Round>();
  let bytes = 0;
  for (const [age, round] of rounds.toReversed().entries()) {
    const size = age === 0 ? 0 : workBytes(round);
    const isDue = age < least.rounds;
    if (bytes + size <= least.bytes * (isDue ? STRETCH : 1)) {
      tail.add(round);
      bytes += size;
    } else if (!isDue) break;
  }
  return tail;
}
