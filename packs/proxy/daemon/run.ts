import { codeOf, messageOf } from '../../../core/errors.ts';
import { announcePresence } from '../../../core/installation/presence.ts';
import type { ProxyState } from '../../../core/installation/proxy.ts';
import { readState } from '../../../core/installation/state.ts';
import type { Installer } from '../../../core/session/install-steps.ts';
import type { PackLoaders } from '../../../core/session/pack.ts';
import { keepFresh } from '../../../core/system/files/fresh.ts';
import { keepHeap } from '../../../core/system/heap.ts';
import type { Home } from '../../../core/system/home.ts';
import { readStamp } from '../../../core/system/stamp.ts';
import { DAY_MS } from '../../../core/time.ts';
import { installedIn } from '../installed.ts';
import { PACK } from '../name.ts';
import { needsReview } from '../routes/pause.ts';
import { reroute } from '../routes/reroute.ts';
import { writeTrustFiles } from '../tls/trust.ts';
import { challenge, sendOrder } from './client.ts';
import { isCurrent } from './control.ts';
import { log } from './log.ts';
import { daemonRole } from './protocol.ts';
import { ProxyServer, type ServerOptions } from './server.ts';

const STATE_POLL_MS = 1000;
const REVIEW_MS = 10_000;
const PRUNE_MS = DAY_MS;
/** Longer than clients wait for an answer. */
const MAX_DRAIN_MS = 30 * 60_000;
/** Service managers restart what fails, and leave alone what ends with 0. */
const START_ME_AGAIN = 75;

interface DaemonOptions {
  home: Home;
  loaders: PackLoaders;
  supervised: boolean;
  /** Loaded only when a host's file has to change. */
  installer(): Promise<Installer>;
}

/** The daemon's process. Returns its exit code. */
export async function runDaemon({
  home,
  loaders,
  supervised,
  installer: loadInstaller,
}: DaemonOptions): Promise<number> {
  const recorded = keepFresh([home.stateFile], () => readState(home).packs[PACK]?.relay);
  const first = recorded();
  if (!first) return 0;
  home.ensure('packs', PACK);
  const note = (line: string): void => log(home, line);
  // While the state cannot be read, and while it finishes its streams, the daemon keeps the routes that it last read.
  let proxy: ProxyState = first;
  const refresh = (): ProxyState => {
    try {
      const now = recorded();
      if (now?.port === first.port) proxy = now;
      else server.leave(now ? 'yield' : 'stop');
    } catch {}
    return proxy;
  };
  const { version, build } = readStamp();
  const identity = { version, build, supervised };
  const { env } = process;
  const server = new ProxyServer({ home, loaders, env, now: Date.now, log: note, proxy: refresh, identity });
  if (!(await takePort(server, first, identity, note))) return 0;

  note(`listening on ${first.port}, version ${version}`);
  keepHeap('steady');
  announcePresence(home, daemonRole(first.port));
  process.on('uncaughtException', (error) => note(`unexpected: ${messageOf(error)}`));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(signal, () => server.leave('stop'));
  const { resources } = server;
  const prune = (): void => resources.attempt('pruning', () => resources.records.prune(Date.now()));
  prune();
  setInterval(prune, PRUNE_MS).unref();
  setInterval(refresh, STATE_POLL_MS).unref();
  let rerouting: Promise<unknown> | undefined;
  // Sessions without hooks depend on this to see a new policy, or a renewed CA file of the user's.
  const review = async (): Promise<void> => {
    if (proxy.bypassed || !server.isListening) return;
    await writeTrustFiles(proxy);
    if (!(await needsReview(home, proxy.routes))) return;
    const installer = await loadInstaller();
    await installer.withLock(async () => {
      // An update may have come while we waited, and its entries are not for this version to write.
      if (!server.isListening || installedIn(home)?.build !== build) return;
      rerouting = reroute({ home, env, warn: note }, installer, {});
      await rerouting;
    });
  };
  const reviewSafely = (): Promise<void> => review().catch((error) => resources.fault('reviewing the routes', error));
  void reviewSafely();
  setInterval(reviewSafely, REVIEW_MS).unref();
  const order = await server.left;
  await Promise.race([server.ended, new Promise((resolve) => setTimeout(resolve, MAX_DRAIN_MS).unref())]);
  await Promise.allSettled([rerouting]);
  note(order === 'yield' ? 'handed over' : 'stopped');
  return order === 'yield' ? START_ME_AGAIN : 0;
}

/** Takes over from an older daemon. All code is loaded first, so the port is closed for only one round trip. */
async function takePort(
  server: ProxyServer,
  proxy: ProxyState,
  identity: ServerOptions['identity'],
  note: (line: string) => void,
): Promise<boolean> {
  const holder = await challenge(proxy);
  if (holder.is === 'ours') {
    if (isCurrent(holder, identity) && (holder.supervised || !identity.supervised)) return false;
    await sendOrder(proxy, holder, 'yield');
  }
  try {
    await server.listen();
    return true;
  } catch (error) {
    note(codeOf(error) === 'EADDRINUSE' ? `port ${proxy.port} is taken` : `cannot listen: ${messageOf(error)}`);
    return false;
  }
}
