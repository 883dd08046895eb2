import type { Edit } from '../../../core/edits/edit.ts';
import { hostNamed } from '../../../core/hosts/registry.ts';
import { livePacks, type Placement, type State } from '../../../core/installation/state.ts';
import { inspectMachine, targetFor } from '../../../core/runtime/machine.ts';
import { readStamp } from '../../../core/runtime/stamp.ts';
import type { Context } from '../context.ts';
import type { Source } from '../source/read.ts';
import { defaultSource, namedSource, openRelease, type Release } from '../source/release.ts';
import { Draft } from './draft.ts';
import type { Plan } from './plan.ts';
import { takePack, takeRuntime } from './take.ts';
import { distinctPlacements, isInPlace } from './wiring.ts';

export interface InstallRequest {
  /** Each pack, with where to wire it besides where it already is. */
  packs: ReadonlyMap<string, readonly Placement[]>;
  from?: string;
  /** Also change the host settings that block the packs. */
  unblock?: boolean;
}

/** Unless the user names a source, an installation goes on with the one that it came from. */
export function sourceFor(context: Context, state: State, from: string | undefined): Source {
  return namedSource(context, from) ?? state.runtime?.source ?? defaultSource();
}

/** Installs packs, or repairs those that are installed: the same plan does both. */
export async function planInstall(context: Context, state: State, request: InstallRequest): Promise<Plan> {
  const target = targetFor(await inspectMachine());
  const draft = new Draft(context.home, state);
  const release = await releaseToInstall(context, draft, request);
  if (release) {
    await takeRuntime(draft, release, target);
    // Our packs share the runtime's version, so the installed ones move with it.
    for (const name of livePacks(draft.after).keys()) {
      const record = draft.after.packs[name];
      if (record) record.release = await takePack(draft, release, name);
    }
  }

  for (const [name, asked] of request.packs) {
    const known = draft.after.packs[name];
    const pack = release ? await takePack(draft, release, name) : known?.release;
    const supported = (placement: Placement): boolean => pack?.manifest.hosts.includes(placement.host) ?? false;
    const placements = distinctPlacements([...(known?.placements ?? []), ...asked]).filter(supported);
    // An override that the user has since taken back is not made again unasked.
    const overrides = (known?.overrides ?? []).filter(isInPlace);
    if (request.unblock) overrides.push(...(await liftsFor(placements, context.project)));
    draft.after.packs[name] = { phase: 'active', placements, overrides, release: pack };
  }
  return draft.finish();
}

/** `undefined` when all that is asked for is on disk, so that mending the wiring needs no source. */
async function releaseToInstall(context: Context, draft: Draft, request: InstallRequest): Promise<Release | undefined> {
  const { runtime, packs } = draft.after;
  const source = sourceFor(context, draft.before, request.from);
  if (!runtime || namedSource(context, request.from) !== undefined) return openRelease(context, source);
  // The same build has the same packs, and is at hand.
  if (source === undefined || runtime.build === readStamp().build) return openRelease(context, undefined);
  const wanted = [...request.packs.keys()].map((name) => packs[name]?.release);
  for (const stored of [runtime.stored, ...wanted.flatMap((pack) => pack?.stored ?? [undefined])]) {
    if (!stored || !(await draft.has(stored))) return openRelease(context, source);
  }
  return undefined;
}

async function liftsFor(placements: readonly Placement[], project: string): Promise<Edit[]> {
  const lifts: Edit[] = [];
  for (const { host, paths } of placements) {
    lifts.push(...(await hostNamed(host).setup()).blockers(paths, project).flatMap(({ lift }) => lift ?? []));
  }
  return lifts;
}
