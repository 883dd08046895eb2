import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '../../../core/system/home.ts';
import { installedIn } from '../installed.ts';
import { challenge } from './client.ts';
import { ensureDaemon, repairRoutes } from './control.ts';

/** Within the time for which hosts retry a refused connection. */
const POLL_MS = 2000;
const START_MS = 20_000;
const AFTER_FAILURE_MS = 30_000;

/**
 * Runs in each session's MCP server, for as long as that lives. Hooks come only with a prompt, and a host may skip
 * them, so this is what brings the daemon back in the middle of a turn.
 */
export async function keepDaemon(home: Home): Promise<never> {
  const startedRouted = !home.isOff;
  for (;;) {
    const isWell = await restore(home, startedRouted).catch(() => false);
    await sleep(isWell ? POLL_MS : AFTER_FAILURE_MS, undefined, { ref: false });
  }
}

async function restore(home: Home, startedRouted: boolean): Promise<boolean> {
  const installed = installedIn(home);
  if (!installed?.proxy.routes.some(({ paused }) => !paused)) return true;
  // A session that began before "off" may still use our address. Any other bypass means that the daemon is not wanted.
  if (installed.proxy.bypassed && !(home.isOff && startedRouted)) return true;
  const listener = await challenge(installed.proxy);
  if (listener.is === 'nobody') return (await ensureDaemon(home, installed, process.env, START_MS)).is === 'ours';
  return listener.is === 'ours' || listener.silent || repairRoutes(home, START_MS);
}
