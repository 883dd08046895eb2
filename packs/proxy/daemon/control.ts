import { setTimeout as sleep } from 'node:timers/promises';
import { presentProcesses } from '../../../core/installation/presence.ts';
import type { ProxyState } from '../../../core/installation/proxy.ts';
import type { Env, Home } from '../../../core/system/home.ts';
import type { Installed } from '../installed.ts';
import { challenge, type Listener, sendOrder } from './client.ts';

const POLL_MS = 25;
const DETACHED = { detached: true, cleanup: false, stdio: 'ignore', windowsHide: true, reject: false } as const;
/** What a program needs to start, and our settings. The agent's keys are not among it, nor one session's exclusions. */
const PASSED_ON =
  /^(?:HOME|USERPROFILE|SystemRoot|TEMP|TMPDIR|TZ|TOOLKIT_(?!HOOKS_FILTER_(?:ENABLED|EXCLUDE)|[A-Z]+_ENABLED$)(?:PROXY|ARCHIVE|HOOKS)_\w+)$/i;

export function isCurrent(listener: Listener, { version, build }: Omit<Installed, 'proxy'>): boolean {
  return listener.is === 'ours' && listener.version === version && listener.build === build;
}

/** Starts the daemon unless it runs, and returns who has the port then. Of several that start at once, one stays. */
export async function ensureDaemon(home: Home, wanted: Installed, env: Env, waitMs: number): Promise<Listener> {
  const found = await challenge(wanted.proxy);
  if (found.is === 'stranger' || isCurrent(found, wanted)) return found;
  const { execa } = await import('execa');
  let ended = false;
  const daemon = execa(home.launcher, ['daemon', 'run'], {
    cwd: home.root,
    env: Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name))),
    extendEnv: false,
    ...DETACHED,
  });
  daemon.nodeChildProcess.unref();
  void daemon.then(() => {
    ended = true;
  });
  const deadline = Date.now() + waitMs;
  for (;;) {
    const isLast = ended || Date.now() > deadline;
    const now = await challenge(wanted.proxy);
    if (isLast || now.is === 'stranger' || isCurrent(now, wanted)) return now;
    await sleep(POLL_MS);
  }
}

/**
 * For a hook or an MCP server: moves off a port that is taken, and pauses or takes up routes. A host may end either at
 * any moment, so the work has a process of its own, which goes on after `waitMs`. Returns whether it has not failed.
 */
export async function repairRoutes(home: Home, waitMs: number): Promise<boolean> {
  const { execa } = await import('execa');
  const repair = execa(home.launcher, ['daemon', 'start'], { ...DETACHED, cwd: home.root });
  return !(await Promise.race([repair, sleep(waitMs, undefined, { ref: false })]))?.failed;
}

/** Asks, and never signals: an id may be another process's by now. A daemon that is `draining` ends by itself. */
export async function stopDaemon(
  home: Home,
  proxy: ProxyState,
  waitMs: number,
): Promise<'absent' | 'stopped' | 'draining'> {
  const found = await challenge(proxy);
  if (found.is !== 'ours') return 'absent';
  await sendOrder(proxy, found, 'stop');
  const deadline = Date.now() + waitMs;
  while (presentProcesses(home).includes(found.pid)) {
    if (Date.now() > deadline) return 'draining';
    await sleep(POLL_MS);
  }
  return 'stopped';
}
