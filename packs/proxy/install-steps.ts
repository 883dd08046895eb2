import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import type { ProxyState } from '../../core/installation/proxy.ts';
import { readState } from '../../core/installation/state.ts';
import type { InstallSteps } from '../../core/session/install-steps.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { stopDaemon } from './daemon/control.ts';
import { startDaemon } from './daemon/start.ts';
import { installedIn } from './installed.ts';
import { PACK } from './name.ts';
import { caveatsOf } from './routes/caveats.ts';
import { withPauses } from './routes/pause.ts';
import { allRouteEdits, planRoutes, tlsDirFor } from './routes/plan.ts';
import { recover } from './routes/recover.ts';
import { reroute } from './routes/reroute.ts';
import { unregisterService } from './service/service.ts';

/** A host takes about a second to notice a changed base URL. */
const FOLLOW_MS = 2500;
const DRAIN_MS = 120_000;

function routesInUse(proxy: ProxyState | undefined): string[] {
  return proxy && !proxy.bypassed ? proxy.routes.flatMap(({ id, paused }) => (paused ? [] : id)) : [];
}

export const installSteps: InstallSteps = {
  async plan(home, record, before, isAsked) {
    const request = { known: before?.relay, placements: record.placements, bypassed: home.isOff, isAsked };
    const planned = await planRoutes({ ...request, tlsDir: tlsDirFor(home, record), env: process.env });
    record.relay = await withPauses(home, planned, isAsked);
  },

  caveats: (before, after) => caveatsOf(before?.relay, after?.relay),

  edits: async (home, record) => (record.relay ? allRouteEdits(home, record.relay) : []),

  /** A daemon that cannot start stops the change only if hosts were about to be pointed at it. */
  async start(context, before) {
    try {
      await startDaemon(context);
    } catch (error) {
      const was = routesInUse(before?.relay);
      if (routesInUse(installedIn(context.home)?.proxy).some((id) => !was.includes(id))) throw error;
      context.warn(messageOf(error));
    }
  },

  async withdraw(context, installer) {
    const proxy = readState(context.home).packs[PACK]?.relay;
    if (!proxy || proxy.bypassed || proxy.routes.length === 0) return;
    await reroute(context, installer, { bypassed: true });
    await sleep(FOLLOW_MS);
  },

  async stop({ home, env, warn }) {
    const installed = installedIn(home);
    if (installed && (await stopDaemon(home, installed.proxy, DRAIN_MS)) === 'draining') {
      warn('An answer is still streaming through the proxy, which will end with it.');
    }
    await unregisterService(home, env);
  },

  /** Going direct needs no daemon, and no host is pointed back at one that does not answer. */
  async followSwitch(context, installer) {
    const { home } = context;
    if (!home.isOff) await startDaemon(context);
    const complete = await reroute(context, installer, { bypassed: home.isOff });
    const titles: string[] = [];
    for (const host of new Set(installedIn(home)?.proxy.routes.map((route) => route.host))) {
      if (!(await hostNamed(host).routing?.())?.followsChanges) titles.push(hostNamed(host).title);
    }
    const restart = `Open sessions of ${titles.join(' and ')} keep their base URL until they restart.`;
    return { complete, notes: titles.length > 0 ? [restart] : [] };
  },

  recover,
};
