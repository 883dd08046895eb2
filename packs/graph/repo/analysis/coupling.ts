import { compare } from '../../../../core/kernel/text.ts';
import { rounded } from '../figures.ts';
import type { GitHistory } from '../git/history.ts';
import type { CoupledFiles } from '../receipts/analysis.ts';

/** A commit that touches more is a bulk change, and does not show that its files belong together. */
const MAX_FILES = 30;
const MIN_TOGETHER = 3;
const MIN_STRENGTH = 0.5;

/** Files that change together, most often first. `strength` is their shared commits over the mean of their own. */
export function couplingOf({ commits }: GitHistory, counts: (path: string) => boolean): CoupledFiles[] {
  const alone = new Map<string, number>();
  const shared = new Map<string, number>();
  const add = (tally: Map<string, number>, key: string): unknown => tally.set(key, (tally.get(key) ?? 0) + 1);
  for (const all of commits.filter(({ length }) => length <= MAX_FILES)) {
    const paths = all.filter(counts).sort(compare);
    for (const [at, path] of paths.entries()) {
      add(alone, path);
      for (const other of paths.slice(at + 1)) add(shared, `${path}\0${other}`);
    }
  }
  return [...shared]
    .filter(([, together]) => together >= MIN_TOGETHER)
    .sort(([a, times], [b, otherTimes]) => otherTimes - times || compare(a, b))
    .map(([key, together]): CoupledFiles => {
      const [a, b] = key.split('\0') as [string, string];
      return {
        paths: [a, b],
        together,
        strength: rounded((2 * together) / ((alone.get(a) ?? 0) + (alone.get(b) ?? 0)), 2),
      };
    })
    .filter(({ strength }) => strength >= MIN_STRENGTH);
}

export function partnersIn(pairs: readonly CoupledFiles[]): Map<string, string[]> {
  const partners = new Map<string, string[]>();
  for (const [a, b] of pairs.flatMap(({ paths }) => [paths, paths.toReversed() as [string, string]]))
    partners.set(a, [...(partners.get(a) ?? []), b]);
  return partners;
}
