import { statSync } from 'node:fs';

function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat ? `${stat.ino}:${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}` : '-';
}

/** Keeps what `load` returns until one of `paths` changes, so a running session sees an edit on its next call. */
export function keepFresh<T>(paths: readonly string[] | (() => readonly string[]), load: () => T): () => T {
  let kept: { stamp: string; value: T } | undefined;
  return () => {
    const stamp = (typeof paths === 'function' ? paths() : paths).map(stampOf).join();
    if (kept?.stamp !== stamp) kept = { stamp, value: load() };
    return kept.value;
  };
}
