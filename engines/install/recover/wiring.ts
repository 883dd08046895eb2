import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import type { Edit } from '../../../core/edits/edit.ts';
import type { LedgerFile } from '../../../core/edits/ledger.ts';
import { containersOf, type FileGoal, sameEdit } from '../../../core/edits/reconcile.ts';
import { noteFor } from '../../../core/edits/sharing.ts';
import { projectsOfPack, wiredProjects } from '../../../core/installation/activity.ts';
import { ownUrl, type Relay } from '../../../core/installation/relay.ts';
import type { PackRecord, Placement, ReleasedPack, State } from '../../../core/installation/state.ts';
import { projectRoot } from '../../../core/system/project.ts';
import { hostNamed, hosts } from '../../../hosts/registry.ts';
import type { Context } from '../../context.ts';
import { editsFor, goalsFor, isInPlace, namesPath } from '../plan/wiring.ts';
import { planRelay, routeEdits, tlsDirFor } from '../relay/plan.ts';

/** Enters the packs in `state`, wherever the hosts' files show them, with a ledger that can take them out again. */
export async function findWiring(context: Context, state: State, packs: readonly ReleasedPack[]): Promise<void> {
  for (const release of packs) {
    state.packs[release.manifest.name] = { phase: 'active', placements: [], overrides: [], release };
  }
  for (const placement of await candidates(context)) {
    for (const { manifest } of await packsAt(context, placement, packs)) {
      const projects = placement.project ? [] : projectsOfPack(context.home, manifest.name, placement.host);
      const placements = projects.length > 0 ? projects.map((project) => ({ ...placement, project })) : [placement];
      state.packs[manifest.name]?.placements.push(...placements);
    }
  }
  const staying: Edit[] = [];
  for (const record of Object.values(state.packs)) {
    if (record.release?.manifest.wiring.baseUrl) record.relay = await findRelay(context, record);
    if (record.relay) staying.push(...(await editsThatStay(context, record.relay)));
  }
  state.ledger = (await goalsFor(context.home, state)).map((goal) => adopted(goal, staying));
}

async function candidates({ home, env, project: here }: Context): Promise<Placement[]> {
  // In the home folder, a project's files are the user's.
  const projects = [...new Set([here, ...wiredProjects(home)])].filter(
    (project) => existsSync(project) && project !== projectRoot(homedir()),
  );
  const found: Placement[] = [];
  for (const host of Object.keys(hosts)) {
    const setup = await hostNamed(host).setup();
    found.push({ host, paths: setup.locate(env) });
    found.push(...projects.map((project) => ({ host, paths: setup.locate(env, project), project })));
  }
  return found;
}

/** Our packs share a server and hooks, so one that lacks an entry counts only where none of them is whole. */
async function packsAt(
  { home }: Context,
  placement: Placement,
  packs: readonly ReleasedPack[],
): Promise<ReleasedPack[]> {
  const traces: { pack: ReleasedPack; isWhole: boolean }[] = [];
  for (const pack of packs.filter(({ manifest }) => manifest.hosts.includes(placement.host))) {
    const edits = await editsFor(home, placement, [pack.manifest]);
    const standing = edits.filter(isReadablyInPlace);
    // An entry that names no program of ours, such as a file's version, may be the user's own.
    if (standing.some((edit) => namesPath(edit, home.root))) {
      traces.push({ pack, isWhole: standing.length === edits.length });
    }
  }
  const oneIsWhole = traces.some(({ pack, isWhole }) => isWhole && !pack.manifest.program);
  return traces.filter(({ pack, isWhole }) => isWhole || pack.manifest.program || !oneIsWhole).map(({ pack }) => pack);
}

/** A broken file of a host that we may never have wired must not stop the recovery. */
function isReadablyInPlace(edit: Edit): boolean {
  try {
    return isInPlace(edit);
  } catch {
    return false;
  }
}

/** Takes up the address that hosts have, so that `off` and a removal still lead them away from it. */
async function findRelay({ home, env, warn, command }: Context, record: PackRecord): Promise<Relay | undefined> {
  const placements: Placement[] = [];
  for (const placement of record.placements) {
    const { ways = [] } = (await hostNamed(placement.host).routing?.())?.discover(placement.paths, env) ?? {};
    if (ways.some(({ configured, plugged }) => ownUrl(configured) ?? ownUrl(plugged))) placements.push(placement);
  }
  if (placements.length === 0) return undefined;
  record.placements = placements;
  const install = command(`plugin install ${record.release?.manifest.name}`);
  warn(`If a host's config had a base URL of yours, that is lost. Put it back, and then run: ${install}`);
  const manifest = record.release?.manifest;
  const tlsDir = manifest && tlsDirFor(home, manifest.name, manifest);
  return planRelay({ known: undefined, placements, bypassed: false, env, afresh: true, tlsDir });
}

/** A setting beside the base URL may be the user's. Without its base URL, a gateway's key would go to a default host. */
async function editsThatStay({ home }: Context, relay: Relay): Promise<Edit[]> {
  const staying: Edit[] = [];
  for (const route of relay.routes) {
    const hasDefault = (await hostNamed(route.host).routing?.())?.endpoints(route.provider).length;
    const edits = (await routeEdits(home, relay, route)).filter(({ ours }) => !ours);
    staying.push(...edits.filter(({ value }) => !hasDefault || !ownUrl(String(value))));
  }
  return staying;
}

/** Which containers we made is no longer known, so removal takes out those that it leaves empty. */
function adopted({ path, format, edits, machine }: FileGoal, staying: readonly Edit[]): LedgerFile {
  const applied = edits.map((edit) => ({
    edit,
    ...edit.ours,
    found: staying.some((other) => sameEdit(edit, other)) || undefined,
  }));
  // Whatever the note lists by now, it is this machine's.
  const notes = machine ? [{ edit: noteFor(machine, { file: path, format }, applied) }] : [];
  const scaffold = [...applied, ...notes].flatMap(({ edit }) => containersOf(edit));
  return { path, format, createdDirs: [], scaffold, applied: [...applied, ...notes] };
}
