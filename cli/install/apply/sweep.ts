import { listIfPresent } from '../../../core/files/read.ts';
import { removeIfEmpty } from '../../../core/files/remove.ts';
import type { Home } from '../../../core/installation/home.ts';
import type { State } from '../../../core/installation/state.ts';
import { discard } from '../artifacts/discard.ts';

export function unusedArtifacts(home: Home, state: State): string[] {
  const used = [state.runtime?.stored, ...Object.values(state.packs).flatMap(({ release }) => release?.stored)];
  return listIfPresent(home.folder('artifacts'))
    .filter((id) => !used.some((stored) => stored?.id === id))
    .map((id) => home.folder('artifacts', id));
}

/** Deletes partial files, and the artifacts that `state` does not name. */
export function sweep(home: Home, state: State): void {
  for (const path of [home.folder('staging'), ...unusedArtifacts(home, state)]) discard(path);
  removeIfEmpty(home.folder('artifacts'));
}
