import { nearest } from '../../../core/text/nearest.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { DraftAnswer } from './answer.ts';
import type { PathFilter } from './scope.ts';

const MAX_QUOTED = 80;

export function nearNames(snapshot: Snapshot, wanted: string, isVisible: PathFilter): string[] {
  const visible = snapshot
    .names()
    .filter(([, files]) => files.split(',').some((id) => isVisible(snapshot.fileWithId(Number(id)).path)));
  return nearest(
    wanted,
    visible.map(([name]) => name),
  );
}

export function nearPaths(snapshot: Snapshot, wanted: string, isVisible: PathFilter): string[] {
  const paths = [...snapshot.files.values()].map(({ path }) => path).filter(isVisible);
  return nearest(wanted, paths, (path) => path.slice(path.lastIndexOf('/') + 1));
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

/** A miss is one line. */
export function miss<Data>(sentence: string, near: string[], data: Data): DraftAnswer<Data & { near: string[] }> {
  return {
    text: near.length > 0 ? `${sentence} Near: ${near.join(', ')}.` : sentence,
    data: { ...data, near },
    isEmpty: true,
  };
}
