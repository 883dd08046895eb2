import { distance } from 'fastest-levenshtein';

const MAX_NEAR = 4;
const MAX_COMPARED = 80;

/** The candidates that a mistyped or half-remembered name may have meant, nearest first. */
export function nearest(wanted: string, candidates: Iterable<string>, keyOf = (name: string) => name): string[] {
  const target = keyOf(wanted).toLowerCase().slice(0, MAX_COMPARED);
  const allowed = Math.max(1, Math.round(target.length / 3));
  const scored: [string, number][] = [];
  for (const candidate of new Set(candidates)) {
    const key = keyOf(candidate).toLowerCase();
    const gap = Math.abs(key.length - target.length);
    const edits = gap <= allowed ? distance(key, target) : gap;
    const isPart =
      (target.length > 3 && key.includes(target)) || (key.length > target.length / 2 && target.includes(key));
    if (edits <= allowed || isPart) scored.push([candidate, edits]);
  }
  return scored
    .sort((a, b) => a[1] - b[1] || (a[0] < b[0] ? -1 : 1))
    .slice(0, MAX_NEAR)
    .map(([name]) => name);
}

/** A question to put before an error's next step, or nothing. */
export function didYouMean(near: readonly string[]): string {
  const quoted = near.map((name) => `"${name}"`);
  const list = [quoted.slice(0, -1).join(', '), quoted.at(-1)].filter(Boolean).join(' or ');
  return list && `Did you mean ${list}? `;
}
