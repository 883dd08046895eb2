import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../core/errors.ts';
import type { Relay } from '../../../core/installation/relay.ts';
import { ownPacks, type State } from '../../../core/installation/state.ts';
import type { Lifecycle } from '../../../core/session/lifecycle.ts';
import { packLoaders } from '../../../packs/registry.ts';
import type { Context } from '../../context.ts';
import { reroute } from '../relay/reroute.ts';

/** A host takes about a second to notice a changed base URL. */
const FOLLOW_MS = 2500;

export async function lifecycleOf(name: string): Promise<Lifecycle | undefined> {
  return Object.hasOwn(packLoaders, name) ? (await packLoaders[name]?.())?.lifecycle?.() : undefined;
}

function routesInUse(relay: Relay | undefined): string[] {
  return relay && !relay.bypassed ? relay.routes.flatMap(({ id, paused }) => (paused ? [] : id)) : [];
}

/** A pack that cannot start stops the change only if hosts were about to be pointed at it. */
export async function startPacks(context: Context, before: State, after: State): Promise<void> {
  for (const name of ownPacks(after).keys()) {
    try {
      await (await lifecycleOf(name))?.start(context);
    } catch (error) {
      const [was, now] = [before, after].map(({ packs }) => routesInUse(packs[name]?.relay));
      if (now?.some((id) => !was?.includes(id))) throw error;
      context.warn(messageOf(error));
    }
  }
}

/** For the packs that leave: points open sessions at their upstreams, and then lets the pack finish its work. */
export async function stopPacks(context: Context, before: State, after: State): Promise<void> {
  for (const [name, { relay, release }] of Object.entries(before.packs)) {
    const lifecycle = release && !(name in after.packs) ? await lifecycleOf(name) : undefined;
    if (!lifecycle) continue;
    context.progress.start(`Letting ${name} finish`);
    try {
      if (relay && !relay.bypassed && relay.routes.length > 0) {
        await reroute(context, name, { bypassed: true });
        await sleep(FOLLOW_MS);
      }
      await lifecycle.stop(context);
    } finally {
      context.progress.stop();
    }
  }
}
