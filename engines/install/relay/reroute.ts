import { messageOf } from '../../../core/errors.ts';
import type { Relay } from '../../../core/installation/relay.ts';
import { readState, writeState } from '../../../core/installation/state.ts';
import { withPauses } from '../../../hosts/pause.ts';
import type { Context } from '../../context.ts';
import { editFiles } from '../apply/edit-files.ts';
import { settleStatusLines } from '../plan/status-line.ts';
import { goalsFor } from '../plan/wiring.ts';
import { planRelay, routeEdits } from './plan.ts';

/**
 * Changes where a pack's hosts are pointed, and touches no other file. The caller holds the lock. `meanwhile` runs
 * when the state has the change and no host has. Returns whether every host's file could be edited.
 */
export async function reroute(
  context: Context,
  pack: string,
  change: Partial<Pick<Relay, 'bypassed' | 'port' | 'token'>>,
  meanwhile?: () => Promise<void>,
): Promise<boolean> {
  const { home, env, warn } = context;
  const state = readState(home);
  const record = state.packs[pack];
  if (!record?.relay) return true;
  const { relay: known, placements } = record;
  const planned = await planRelay({ ...known, known, placements, env, afresh: false });
  record.relay = await withPauses(home, { ...planned, ...change });
  settleStatusLines(state);
  writeState(home, state);
  await meanwhile?.();
  const files = await filesOf(context, record.relay);
  let complete = true;
  for (const goal of await goalsFor(home, state)) {
    try {
      if (files.includes(goal.path)) editFiles(context, [goal]);
    } catch (error) {
      complete = false;
      warn(`${messageOf(error)} Its base URL was left as it is.`);
    }
  }
  return complete;
}

/** The files that its routes are in while they are in use. */
async function filesOf({ home }: Context, relay: Relay): Promise<string[]> {
  const inUse = relay.routes.map((route) =>
    routeEdits(home, { ...relay, bypassed: false }, { ...route, paused: undefined }),
  );
  return (await Promise.all(inUse)).flat().map(({ file }) => file);
}
