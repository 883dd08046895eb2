import { distance } from 'fastest-levenshtein';
import type { Snapshot } from '../index/snapshot.ts';
import type { Draft } from './answer.ts';
import type { Scope } from './scope.ts';

const MAX_NEAR = 4;
const MAX_QUOTED = 80;

/** The candidates that a mistyped or half-remembered name may have meant, nearest first. */
export function nearest(wanted: string, candidates: Iterable<string>, keyOf = (name: string) => name): string[] {
  const target = keyOf(wanted).toLowerCase().slice(0, MAX_QUOTED);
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

export function nearNames(snapshot: Snapshot, wanted: string, isVisible: Scope): string[] {
  const visible = snapshot
    .names()
    .filter(([, files]) => files.split(',').some((id) => isVisible(snapshot.fileWithId(Number(id)).path)));
  return nearest(
    wanted,
    visible.map(([name]) => name),
  );
}

export function nearPaths(snapshot: Snapshot, wanted: string, isVisible: Scope): string[] {
  const paths = [...snapshot.files.values()].map(({ path }) => path).filter(isVisible);
  return nearest(wanted, paths, (path) => path.slice(path.lastIndexOf('/') + 1));
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

/** A miss is one line. */
export function miss<Data>(sentence: string, near: string[], data: Data): Draft<Data & { near: string[] }> {
  return { text: near.length > 0 ? `${sentence} Near: ${near.join(', ')}.` : sentence, data: { ...data, near } };
}
