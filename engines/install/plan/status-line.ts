import { isInPlaceIfReadable } from '../../../core/edits/host-file.ts';
import type { Placement, State, StatusLineRecord } from '../../../core/installation/state.ts';
import type { Env, Home } from '../../../core/system/home.ts';
import { hosts } from '../../../hosts/registry.ts';
import type { StatusLineSetup } from '../../../hosts/status-line.ts';

/** Where each host that has a status line keeps the user's config, detected or not. */
export async function statusLinePlaces(env: Env): Promise<{ placement: Placement; setup: StatusLineSetup }[]> {
  const places = [];
  for (const [name, host] of Object.entries(hosts)) {
    const setup = await (await host.statusLine?.())?.setup();
    if (setup) places.push({ placement: { host: name, paths: (await host.setup()).locate(env) }, setup });
  }
  return places;
}

/** What the user has since replaced or changed is theirs, and is not made again unasked. */
export function settleStatusLines(state: State): void {
  const standing = (state.statusLines ?? []).flatMap((record) => {
    const edits = record.edits.filter((edit) => isInPlaceIfReadable(edit) ?? true);
    return edits[0] === record.edits[0] ? { ...record, edits } : [];
  });
  state.statusLines = standing.length > 0 ? standing : undefined;
}

/** The lines that run our launcher, for a state that has to be rebuilt. */
export async function findStatusLines(home: Home, env: Env): Promise<StatusLineRecord[] | undefined> {
  const found = (await statusLinePlaces(env))
    .filter(({ placement, setup }) => setup.runs(placement.paths, home.launcher))
    .map(({ placement, setup }) => ({ ...placement, edits: setup.edits(placement.paths, home.launcher, env) }));
  return found.length > 0 ? found : undefined;
}
