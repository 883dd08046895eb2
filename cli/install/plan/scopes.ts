import { existsSync } from 'node:fs';
import type { Manifest } from '../../../core/installation/manifest.ts';
import { livePacks, type State } from '../../../core/installation/state.ts';

/** Whether all that a pack needs is our server and our hooks, which dispatch can keep to one project. */
function needsOnlySharedWiring({ program, wiring: { events: _events, tools: _tools, ...more } }: Manifest): boolean {
  return !program && !Object.values(more).some(Boolean);
}

/**
 * A host runs the user's hooks and a project's, so ours in both would see each event twice. Where a host is wired
 * for the user, a pack's wiring for a project is dropped if the user's covers that pack, and else uses the same files.
 */
export function settleScopes(state: State): void {
  const own = [...livePacks(state)].flatMap(([name, { manifest }]) =>
    manifest.program ? [] : (state.packs[name] ?? []),
  );
  const shared = own.flatMap(({ placements }) => placements.filter(({ project }) => project === undefined));
  for (const record of Object.values(state.packs)) {
    const { placements, release } = record;
    record.placements = placements.flatMap((placement) => {
      const { host, project } = placement;
      if (project === undefined) return placement;
      // Editing the files of a project that is gone would bring its folder back.
      if (!existsSync(project) || placements.some((other) => other.host === host && !other.project)) return [];
      const user = shared.find((other) => other.host === host);
      return user && release && needsOnlySharedWiring(release.manifest)
        ? { ...placement, paths: user.paths }
        : placement;
    });
  }
}
