import { messageOf, ToolkitError } from '../../core/errors.ts';
import type { Lifecycle } from '../../core/session/lifecycle.ts';
import { ensureDaemon, isCurrent, stopDaemon } from './daemon/control.ts';
import { logPath } from './daemon/log.ts';
import { installedIn } from './installed.ts';
import { checkRoute } from './probe/check.ts';
import { registerService, unregisterService } from './service/service.ts';
import { service } from './settings.ts';
import { writeTrustFiles } from './tls/trust.ts';

const START_MS = 30_000;
const DRAIN_MS = 120_000;

export const lifecycle: Lifecycle = {
  async start({ home, env, config, warn }) {
    const installed = installedIn(home);
    if (!installed || installed.relay.routes.length === 0) return;
    await writeTrustFiles(installed.relay);
    const listener = await ensureDaemon(home, installed, env, START_MS);
    if (listener.is === 'stranger') {
      throw new ToolkitError(`Another program has the proxy's port, ${installed.relay.port}.`, {
        next: 'To move to a free one: toolkit daemon start',
      });
    }
    if (!isCurrent(listener, installed)) {
      throw new ToolkitError('The proxy did not start.', { next: `Its log may say why: ${logPath(home)}` });
    }
    try {
      if (config().get(service)) await registerService(home, env);
      else await unregisterService(home, env);
    } catch (error) {
      warn(`The proxy could not be made a service (${messageOf(error)}). Your agents' hooks will start it.`);
    }
  },

  async stop({ home, env, warn }) {
    const installed = installedIn(home);
    if (installed && (await stopDaemon(home, installed.relay, DRAIN_MS)) === 'draining') {
      warn('An answer is still streaming through the proxy, which will end with it.');
    }
    await unregisterService(home, env);
  },

  checkRoute,
};
