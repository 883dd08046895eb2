import { accessOf, type ProxyState, type Route } from '../../../core/installation/proxy.ts';
import { hostNamed } from '../../../hosts/registry.ts';

/** Why the requests of this session, which go to us, must not be sent or would not arrive. */
export async function obstacleFor(proxy: ProxyState, routes: readonly Route[]): Promise<string | undefined> {
  const faults: (string | undefined)[] = [];
  for (const route of routes) {
    const { title, routing: load } = hostNamed(route.host);
    const routing = await load?.();
    if (!routing?.isRouted?.(process.env)) continue;
    const policy = routing.policyAgainst?.(route.paths);
    if (policy) return `this prompt was not sent, because ${policy}. Restart ${title}, which then goes direct.`;
    faults.push(routing.faultIn?.(process.env, accessOf(proxy, route)));
  }
  const fault = faults.find(Boolean);
  const advice = `Run "toolkit plugin install proxy" in this shell, or "toolkit off" to go direct, and restart the agent.`;
  return fault && `this prompt was not sent, because its requests would not reach the proxy: ${fault}. ${advice}`;
}
