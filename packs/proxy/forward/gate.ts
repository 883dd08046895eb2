import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { ProxyState, Route } from '../../../core/installation/proxy.ts';
import { endpointFor } from '../../../core/wires/providers.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import type { Routing } from '../../../hosts/routing.ts';
import { Refusal } from './refusal.ts';
import { targetOf } from './upstream.ts';

const ROUTED = /^\/toolkit\/([^/?]+)\/([^/?]+)([^?]*)(?:\?(.*))?$/;
const CLIMBS = /(?:^|[/\\])(?:\.|%2e){1,2}(?:[/\\]|$)/i;

export interface Admitted {
  route: Route;
  routing: Routing;
  url: URL;
}

export function sameSecret(a: string, b: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(a), digest(b));
}

/** Browsers name the page's origin or site, and a page that reaches us under its own domain sends that as the host. */
export function refuseWebPages({ headers }: IncomingMessage): void {
  const isLocal = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/.test(headers.host ?? '');
  if (!isLocal || headers.origin !== undefined || headers['sec-fetch-site'] !== undefined) {
    throw new Refusal('forbidden', 'web pages may not call it.');
  }
}

/** Finds where a request goes. That depends on our records and on the shape of its credentials, and on nothing else in it. */
export async function admit(request: IncomingMessage, proxy: ProxyState): Promise<Admitted> {
  refuseWebPages(request);
  const [, token = '', id, path = '', query = ''] = ROUTED.exec(request.url ?? '') ?? [];
  const route = sameSecret(token, proxy.token) ? proxy.routes.find((known) => known.id === id) : undefined;
  const routing = route && (await hostNamed(route.host).routing?.());
  if (!route || !routing || CLIMBS.test(path)) {
    throw new Refusal('forbidden', 'this is not one of its base URLs. Restart the agent, or run: toolkit status');
  }
  const policy = routing.policyAgainst?.(route.paths);
  if (policy)
    throw new Refusal('forbidden', `it steps aside, because ${policy}. Restart the agent, which then goes direct.`);
  const upstream = route.upstream ?? endpointFor(routing.endpoints(route.provider), request.headers);
  if (!upstream) {
    throw new Refusal(
      'credentials',
      `these credentials were not issued by ${route.provider}, so they were not sent there. If they are for a gateway, ` +
        'set its base URL as usual and run "toolkit plugin install proxy" again. To go direct, run "toolkit off".',
    );
  }
  return { route, routing, url: targetOf(upstream, path, query) };
}
