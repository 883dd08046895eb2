import { statSync } from 'node:fs';
import type { Edit } from '../../../core/edits/edit.ts';
import { isInPlace } from '../../../core/edits/host-file.ts';
import { timeOf } from '../../../core/installation/activity.ts';
import type { Placement } from '../../../core/installation/state.ts';
import type { PackHealth } from '../../../core/session/pack-health.ts';
import type { ModUse } from '../../../core/session/probe.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import type { Context } from '../../context.ts';
import { sessionSinceWiring } from './activity.ts';

/**
 * What a pack loses because our mod is changed, blocked or not heard from. `undefined` if it loses nothing. A pack
 * whose hooks go on serving still counts as working where the user has nothing of ours to mend.
 */
export async function checkMod(
  context: Context,
  placement: Placement,
  { loses, folds = false }: ModUse,
  files: readonly Edit[],
  repair: string,
): Promise<PackHealth | undefined> {
  const changed = files.find((edit) => !isInPlace(edit));
  if (changed) {
    const reason = `${changed.file} is missing or was changed, so ${loses}`;
    return { state: folds ? 'inert' : 'degraded', reason, fix: repair, isTakenOut: true };
  }
  const host = hostNamed(placement.host);
  const blocker = (await host.setup()).mod?.blocker(placement.paths, placement.project ?? context.project, folds);
  const writtenAt = Math.max(...files.map(({ file }) => statSync(file).mtimeMs));
  const isHeard = (timeOf(context.home, placement, 'mod') ?? 0) >= writtenAt;
  const isUnheard = !blocker && !isHeard && (await sessionSinceWiring(context, placement, writtenAt));
  const cause = blocker?.reason ?? (isUnheard && `${host.title} has been used and has not run our mod`);
  if (!cause) return undefined;
  const reason = `${cause}, so ${loses}`;
  if (!folds) return { state: 'working', reason };
  const state = blocker && !blocker.partial ? 'inert' : 'degraded';
  if (blocker?.lift) return { state, reason, fix: `${repair} --unblock`, awaitsUser: true };
  const step = blocker ? blocker.step : `Start a new session, in version ${host.tested?.version} or later.`;
  return { state, reason, step, awaitsUser: true };
}
