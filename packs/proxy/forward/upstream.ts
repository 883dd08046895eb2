import * as http from 'node:http';
import * as https from 'node:https';
import type { Readable } from 'node:stream';
import { urlToHttpOptions } from 'node:url';
import type { Route } from '../../../core/installation/proxy.ts';
import { agentFor } from '../../../core/system/network/agent.ts';
import { proxyFor } from '../../../core/system/network/proxies.ts';
import { type Header, without } from './headers.ts';

const CONNECT_MS = 30_000;
/** Below the five seconds after which the quickest servers close an idle connection, perhaps just as we take it. */
const IDLE_MS = 4000;

export interface Outgoing {
  route: Route;
  url: URL;
  method: string;
  headers: readonly Header[];
  signal: AbortSignal;
}

/** The upstream's own path and query, followed by the client's. The client has no say in the origin. */
export function targetOf(upstream: string, path: string, query: string): URL {
  const url = new URL(upstream);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  url.search = [url.search.slice(1), query].filter(Boolean).join('&');
  return url;
}

/** Connections to the upstreams, each by its route's own corporate proxy and certificate authorities. */
export class Upstreams {
  private readonly agents = new Map<string, http.Agent>();

  open({ route, url, method, headers, signal }: Outgoing): http.ClientRequest {
    const { auth, ...address } = urlToHttpOptions(url);
    const all: Header[] = [['Host', url.host], ...without(headers, 'host')];
    if (auth && !all.some(([name]) => name.toLowerCase() === 'authorization')) {
      all.push(['Authorization', `Basic ${Buffer.from(auth).toString('base64')}`]);
    }
    const client = url.protocol === 'https:' ? https : http;
    const named = Object.entries(Object.groupBy(all, ([name]) => name));
    const fields = named.map(([name, same = []]) => [
      name,
      same.length > 1 ? same.map(([, value]) => value) : same[0]?.[1],
    ]);
    const agent = this.keptAgent(route, url);
    const request = client.request({ ...address, method, signal, agent, headers: Object.fromEntries(fields) });
    // Only connecting is timed. A model may think in silence for as long as its client will wait.
    const late = setTimeout(
      () => request.destroy(new Error(`no connection within ${CONNECT_MS / 1000} s`)),
      CONNECT_MS,
    );
    const connected = (): void => clearTimeout(late);
    const ready = client === https ? 'secureConnect' : 'connect';
    request.once('socket', (socket) => (socket.connecting ? socket.once(ready, connected) : connected()));
    return request.once('close', connected);
  }

  async send(outgoing: Outgoing, body: Buffer | Readable): Promise<http.IncomingMessage> {
    const held = Buffer.isBuffer(body);
    const length: Header[] = held ? [['Content-Length', String(body.length)]] : [];
    const headers = held ? [...without(outgoing.headers, 'content-length'), ...length] : outgoing.headers;
    const request = this.open({ ...outgoing, headers });
    // A reset does not say how much the upstream has read, and it bills what it has. Trying again is the client's choice.
    return new Promise((resolve, reject) => {
      request.once('response', resolve).on('error', reject);
      if (held) request.end(body);
      else body.pipe(request);
    });
  }

  close(): void {
    for (const agent of this.agents.values()) agent.destroy();
  }

  private keptAgent(route: Route, url: URL): http.Agent {
    const key = JSON.stringify([url.protocol, proxyFor(url, route), route.caFiles]);
    const agent = this.agents.get(key) ?? agentFor(url, route, { keepAlive: true, timeout: IDLE_MS });
    this.agents.set(key, agent);
    return agent;
  }
}
