import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Edit } from '../../../core/edits/edit.ts';
import { docOf, formats } from '../../../core/edits/formats.ts';
import { readHostFile } from '../../../core/edits/host-file.ts';
import { reconcile } from '../../../core/edits/reconcile.ts';
import { type Placement, type ReleasedPack, readState } from '../../../core/installation/state.ts';
import { PROBE_STORE_VARIABLE, PROBE_VARIABLE } from '../../../core/session/session.ts';
import { scratchFolder } from '../../../core/system/files/scratch.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import type { Context } from '../../context.ts';
import { proveProgram } from '../../install/artifacts/program.ts';
import { recordedFor } from '../../install/plan/taken-out.ts';
import { editsFor, editsOfPack, isInPlace, namesPath } from '../../install/plan/wiring.ts';
import { lastCallOf, sessionSinceWiring } from './activity.ts';
import { blockersOf } from './blockers.ts';
import { type Proof, prove } from './probe.ts';
import { checkRoutes, othersRoute } from './routes.ts';
import { inertFrom, type Verdict } from './verdict.ts';

/** Looks at a host's files, then drives what is in them as the host would. */
export async function checkHost(
  context: Context,
  pack: ReleasedPack,
  placement: Placement,
  repair: string,
): Promise<Verdict> {
  const { manifest } = pack;
  const { title, capabilities } = hostNamed(placement.host);
  const project = placement.project ?? context.project;
  if (!existsSync(project)) return { state: 'inert', reason: `its project ${project} is gone`, fix: repair };
  try {
    const state = readState(context.home);
    const edits = await editsOfPack(context.home, state, placement, manifest);
    // The version that wrote a hook may have started the same program in another way.
    const isEarlierForm = (other: Edit): boolean =>
      !!other.group && namesPath(other, context.home.root) && isInPlace(other);
    const missing = edits.find(
      (edit) => !isInPlace(edit) && !recordedFor(state.ledger, edit, edits).some(isEarlierForm),
    );
    const blockers = await blockersOf(manifest, placement, project, edits);
    const blocker = blockers.find(({ partial }) => !partial);
    const fix = blocker?.lift ? `${repair} --unblock` : repair;
    if (missing)
      return {
        state: 'inert',
        reason: `${missing.label} is missing from ${missing.file} or was changed`,
        fix,
        isTakenOut: true,
      };
    const foreign = await othersRoute(context, placement);
    if (foreign) return foreign;
    if (blocker) {
      return {
        state: 'inert',
        reason: blocker.reason,
        awaitsUser: true,
        ...(blocker.lift ? { fix } : { step: blocker.step }),
      };
    }
    const proof = await drive({ ...context, project }, pack, placement, edits, readHostFile);
    const routed = manifest.wiring.baseUrl ? await checkRoutes(context, manifest.name, placement, repair) : undefined;
    if (routed && routed.state !== 'working') return routed;
    const used = lastCallOf(context, manifest, placement) === null && (await sessionSinceWiring(context, placement));
    const unheard = used && {
      reason: `${title} was used after the install, at ${new Date(used).toISOString()}, and has never called toolkit`,
      step: 'Start a new session. If this stays, look for a flag or a profile that turns its hooks or servers off.',
    };
    const limit = unheard || blockers[0];
    if (limit) return { state: 'degraded', reason: limit.reason, step: limit.step, awaitsUser: true, proof };
    if (routed) return routed;
    const caveat = manifest.probe.kind === 'shorten' ? capabilities.caveat : undefined;
    return { state: 'working', reason: [proof.summary, caveat].filter(Boolean).join('. '), proof };
  } catch (error) {
    return inertFrom(error, repair);
  }
}

/** Drives the wiring that a host would get, from memory: the proof for a pack that is wired into none. */
export async function rehearse(context: Context, pack: ReleasedPack, host: string): Promise<Proof> {
  const placement = { host, paths: (await hostNamed(host).setup()).locate(context.env) };
  const edits = await editsFor(context.home, placement, [pack.manifest]);
  return drive(context, pack, placement, edits, (path, format) => {
    return reconcile(undefined, { path, format, edits: edits.filter(({ file }) => file === path) }).content;
  });
}

async function drive(
  { home, project, env }: Context,
  pack: ReleasedPack,
  { host, paths }: Placement,
  edits: readonly Edit[],
  contentOf: (path: string, format: Edit['format']) => string | undefined,
): Promise<Proof> {
  const { manifest } = pack;
  const context = { project, env };
  if (manifest.program)
    return proveProgram(context, manifest, home.program(manifest.name, manifest.program.binary), host);
  const read = (path: string): unknown => {
    const name = edits.find(({ file }) => file === path)?.format ?? 'json';
    return formats[name].parse(docOf(path, contentOf(path, name), formats[name]));
  };
  using scratch = scratchFolder();
  const probing = { [PROBE_VARIABLE]: '1', [PROBE_STORE_VARIABLE]: join(scratch.path, 'probe.db') };
  // A host may not pass TOOLKIT_HOME on, so the binary has to find its data dir without it.
  const hostEnv = { ...env, TOOLKIT_HOME: undefined, ...probing };
  await using driver = await (await hostNamed(host).setup()).drive(paths, { project, env: hostEnv, read });
  return await prove(home, pack, driver);
}
