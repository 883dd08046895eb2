import { execa } from 'execa';
import { gt } from 'semver';
import { readState } from '../../core/installation/state.ts';
import { inspectMachine, targetFor } from '../../core/system/machine.ts';
import { readStamp } from '../../core/system/stamp.ts';
import { executableName } from '../../core/system/targets.ts';
import { type Context, INVOKED_AS } from '../context.ts';
import { withLock } from './apply/lock.ts';
import { removeHomeIfEmptied } from './apply/purge.ts';
import { sweep } from './apply/sweep.ts';
import { obtain } from './artifacts/obtain.ts';
import { storedPath } from './artifacts/stored.ts';
import { runtimeOf } from './plan/take.ts';
import { findUpdate, type UpdateRequest } from './plan/update.ts';

/**
 * Only a newer toolkit knows its own manifests and wiring. So this one fetches and verifies it, and then lets it
 * run the update with the same arguments. Returns its exit code, or `undefined` if there is no newer one.
 */
export async function handOverUpdate(
  context: Context,
  request: UpdateRequest,
  argv: readonly string[],
): Promise<number | undefined> {
  const { home } = context;
  const target = targetFor(await inspectMachine());
  const { draft, release } = await findUpdate(context, readState(home), request);
  if (!release?.runtime || !gt(release.runtime.version, readStamp().version)) return undefined;

  const { runtime, artifact } = runtimeOf(release, target);
  await draft.need(runtime.stored, { label: `toolkit ${runtime.version}`, source: release.location, artifact });
  const binary = storedPath(home, runtime.stored, executableName('toolkit', target));
  // The source is passed on, since the newer toolkit may have been stamped with another.
  const args = request.from === undefined && release.source ? [...argv, '--from', release.source] : argv;
  const env = { TOOLKIT_HOME: home.root, [INVOKED_AS]: context.command('').trim() };
  try {
    await withLock(context, async () => {
      for (const fetch of draft.fetches) await obtain(context, fetch, runtime);
    });
    return (await execa(binary, args, { stdio: 'inherit', env, reject: false })).exitCode ?? 1;
  } finally {
    await withLock(context, async () => sweep(home, readState(home)));
    removeHomeIfEmptied(home);
  }
}
