import type { ProxyState } from '../../../core/installation/proxy.ts';
import { readState, writeState } from '../../../core/installation/state.ts';
import type { Installer, StepContext } from '../../../core/session/install-steps.ts';
import { PACK } from '../name.ts';
import { withPauses } from './pause.ts';
import { allRouteEdits, planRoutes } from './plan.ts';

/**
 * Changes where hosts are pointed, and touches no other file. The caller holds the lock. `meanwhile` runs when the
 * state has the change and no host has. Returns whether every host's file could be edited.
 */
export async function reroute(
  { home, env, warn }: Omit<StepContext, 'config'>,
  installer: Installer,
  change: Partial<Pick<ProxyState, 'bypassed' | 'port' | 'token'>>,
  meanwhile?: () => Promise<void>,
): Promise<boolean> {
  const state = readState(home);
  const record = state.packs[PACK];
  if (!record?.relay) return true;
  const { relay: known, placements } = record;
  const planned = await planRoutes({ ...known, known, placements, env, isAsked: false });
  const proxy = await withPauses(home, { ...planned, ...change });
  record.relay = proxy;
  writeState(home, state);
  await meanwhile?.();
  // The files that its routes are in while they are in use.
  const routes = proxy.routes.map((route) => ({ ...route, paused: undefined }));
  const edits = await allRouteEdits(home, { ...proxy, bypassed: false, routes });
  const faults = await installer.rewire(edits.map(({ file }) => file));
  for (const fault of faults) warn(`${fault} Its base URL was left as it is.`);
  return faults.length === 0;
}
