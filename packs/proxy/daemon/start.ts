import { messageOf, ToolkitError } from '../../../core/errors.ts';
import type { Installer, StepContext } from '../../../core/session/install-steps.ts';
import { installedIn, requireInstalled } from '../installed.ts';
import { needsReview } from '../routes/pause.ts';
import { freshAddress } from '../routes/plan.ts';
import { reroute } from '../routes/reroute.ts';
import { registerService, unregisterService } from '../service/service.ts';
import { service } from '../settings.ts';
import { writeTrustFiles } from '../tls/trust.ts';
import { ensureDaemon, isCurrent } from './control.ts';
import { logPath } from './log.ts';

const START_MS = 30_000;

/** Starts the installed version's daemon, and registers it as a service. Throws if it cannot serve. */
export async function startDaemon({ home, env, config, warn }: StepContext): Promise<void> {
  const installed = installedIn(home);
  if (!installed || installed.proxy.routes.length === 0) return;
  await writeTrustFiles(installed.proxy);
  const listener = await ensureDaemon(home, installed, env, START_MS);
  if (listener.is === 'stranger') {
    throw new ToolkitError(`Another program has the proxy's port, ${installed.proxy.port}.`, {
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
}

/** Also pauses the routes that must not be used now, and takes up those that may again. Returns whether all hosts followed. */
export async function startAndReview(context: StepContext, installer: Installer): Promise<boolean> {
  await startDaemon(context);
  const isDue = await needsReview(context.home, requireInstalled(context.home).proxy.routes);
  return !isDue || installer.withLock(() => reroute(context, installer, {}));
}

/** Leaves a port that another program has taken, and the token that it may have been sent. */
export function moveFrom(context: StepContext, installer: Installer, port: number): Promise<boolean> {
  return installer.withLock(async () => {
    // Another hook may have moved it while we waited.
    if (installedIn(context.home)?.proxy.port !== port) return true;
    let failure: unknown;
    const start = (): Promise<void> =>
      startDaemon(context).catch((error: unknown) => {
        failure = error;
      });
    // Hosts leave the stranger's port even if nothing of ours answers on the new one.
    const complete = await reroute(context, installer, await freshAddress(), start);
    if (failure) throw failure;
    return complete;
  });
}
