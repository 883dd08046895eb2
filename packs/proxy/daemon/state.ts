import { counted } from '../../../core/kernel/text.ts';
import type { Home } from '../../../core/system/home.ts';
import { requireInstalled } from '../installed.ts';
import { Records } from '../records/records.ts';
import { serviceFile } from '../service/service.ts';
import { challenge } from './client.ts';
import { logPath } from './log.ts';
import type { Identity } from './protocol.ts';

const STATES = { ours: 'running', nobody: 'stopped', stranger: 'port-taken' } as const;

/** Safe to show: it has neither the token nor a password. */
export interface DaemonState extends Partial<Identity> {
  state: (typeof STATES)[keyof typeof STATES];
  port: number;
  service: string | null;
  log: string;
  routes: { host: string; provider: string; upstream: string; paused?: string }[];
}

export async function daemonState(home: Home): Promise<DaemonState> {
  const { proxy } = requireInstalled(home);
  const { is, ...identity } = await challenge(proxy);
  const routes = proxy.routes.map(({ host, provider, upstream, paused }) => ({
    paused,
    host,
    provider,
    upstream: upstream ? new URL(upstream).origin : "the provider's own address",
  }));
  return {
    state: STATES[is],
    port: proxy.port,
    ...identity,
    service: serviceFile(home) ?? null,
    log: logPath(home),
    routes,
  };
}

export function daemonLine({ state, port, pid, active = 0, routes }: DaemonState): string {
  if (state === 'port-taken') return `Another program has the daemon's port, ${port}.`;
  if (state === 'stopped')
    return `The daemon is not running${routes.length > 0 ? '' : ', since no host goes through it'}.`;
  return `The daemon runs on 127.0.0.1:${port} as process ${pid}, with ${counted(active, 'request')} under way.`;
}

export function retryTrials(home: Home): void {
  using records = new Records(home);
  records.trials.forgetStopped();
}
