import { existsSync } from 'node:fs';
import type { Manifest } from '../../../core/installation/manifest.ts';
import { livePacks, type Placement, type State } from '../../../core/installation/state.ts';
import { trackedAmong } from './project-files.ts';

/** Whether all that a pack needs is our server, hooks and mod, which a session can keep to one project. */
function needsOnlySharedWiring({ program, wiring }: Manifest): boolean {
  return !program && !wiring.baseUrl;
}

/**
 * A host runs the user's hooks and a project's, so ours in both would see each event twice. Where a host is wired
 * for the user, a pack's wiring for a project is dropped if the user's covers that pack, and else uses the same files.
 */
function avoidOverlap(state: State): void {
  const own = [...livePacks(state)].flatMap(([name, { manifest }]) =>
    manifest.program ? [] : (state.packs[name] ?? []),
  );
  const shared = own.flatMap(({ placements }) => placements.filter(({ project }) => project === undefined));
  for (const record of Object.values(state.packs)) {
    const { placements, release } = record;
    record.placements = placements.flatMap((placement) => {
      const { host, project } = placement;
      if (project === undefined) return placement;
      if (placements.some((other) => other.host === host && !other.project)) return [];
      const user = shared.find((other) => other.host === host);
      return user && release && needsOnlySharedWiring(release.manifest)
        ? { ...placement, paths: user.paths }
        : placement;
    });
  }
}

/** An edit would bring back a project that is gone, or change a file that has been committed since. */
async function canStay({ project, paths }: Placement): Promise<boolean> {
  if (project === undefined) return true;
  return existsSync(project) && (await trackedAmong(project, Object.values(paths), process.env)).length === 0;
}

export async function settleScopes(state: State): Promise<void> {
  for (const record of Object.values(state.packs)) {
    const stays = await Promise.all(record.placements.map(canStay));
    record.placements = record.placements.filter((_, at) => stays[at]);
  }
  avoidOverlap(state);
}

/** When one of a host's files has a new name, as `opencode.jsonc` for `opencode.json`, all packs there move to it. */
export function followMoves(state: State, located: readonly Placement[]): void {
  for (const placement of Object.values(state.packs).flatMap(({ placements }) => placements)) {
    const files = Object.values(placement.paths);
    const now = located.find(
      ({ host, project, paths }) =>
        host === placement.host &&
        project === placement.project &&
        Object.values(paths).some((path) => files.includes(path)),
    );
    if (now) placement.paths = now.paths;
  }
}
