import { messageOf } from '../../../core/errors.ts';
import type { Relay } from '../../../core/installation/relay.ts';
import { readState } from '../../../core/installation/state.ts';
import { needsReview } from '../../../hosts/pause.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import type { Context } from '../../context.ts';
import { lifecycleOf } from '../apply/lifecycle.ts';
import { withLock } from '../apply/lock.ts';
import { freshAddress } from './plan.ts';
import { reroute } from './reroute.ts';

/** The switch has to work with a damaged state too. */
function relayed({ home, warn }: Context): [string, Relay][] {
  try {
    return Object.entries(readState(home).packs).flatMap(([name, { relay, phase }]): [string, Relay][] =>
      relay && phase !== 'removing' ? [[name, relay]] : [],
    );
  } catch (error) {
    warn(`${messageOf(error)} Base URLs were left as they are.`);
    return [];
  }
}

/** The titles of the hosts whose open sessions keep their base URL. */
async function hostsToRestart({ routes }: Relay): Promise<string[]> {
  const titles: string[] = [];
  for (const host of new Set(routes.map((route) => route.host))) {
    if (!(await hostNamed(host).routing?.())?.followsChanges) titles.push(hostNamed(host).title);
  }
  return titles;
}

/** For `off` and `on`. Going direct needs no daemon, and no host is pointed back at one that does not answer. */
export async function followSwitch(context: Context): Promise<{ complete: boolean; restart: string[] }> {
  const result = { complete: true, restart: [] as string[] };
  for (const [name, relay] of relayed(context)) {
    await withLock(context, async () => {
      const bypassed = context.home.isOff;
      if (!bypassed) await (await lifecycleOf(name))?.start(context);
      result.complete &&= await reroute(context, name, { bypassed });
    });
    result.restart.push(...(await hostsToRestart(relay)));
  }
  return result;
}

/** Leaves a port that another program has taken, and the token that it may have been sent. */
export function moveFrom(context: Context, pack: string, port: number): Promise<boolean> {
  return withLock(context, async () => {
    // Another hook may have moved it while we waited.
    if (readState(context.home).packs[pack]?.relay?.port !== port) return true;
    let failure: unknown;
    const start = async (): Promise<void> =>
      (await lifecycleOf(pack))?.start(context).catch((error: unknown) => {
        failure = error;
      });
    // Hosts leave the stranger's port even if nothing of ours answers on the new one.
    const complete = await reroute(context, pack, await freshAddress(), start);
    if (failure) throw failure;
    return complete;
  });
}

/** Pauses the routes that must not be used as the hosts' config stands now, and takes up those that may again. */
export async function reviewRoutes(context: Context, pack: string): Promise<boolean> {
  const routes = readState(context.home).packs[pack]?.relay?.routes ?? [];
  return !(await needsReview(context.home, routes)) || withLock(context, () => reroute(context, pack, {}));
}
