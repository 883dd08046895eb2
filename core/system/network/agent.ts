import * as http from 'node:http';
import * as https from 'node:https';
import { createSecureContext, getCACertificates } from 'node:tls';
import { codeOf, messageOf } from '../../errors.ts';
import { readIfPresent } from '../files/read.ts';
import { isHttpProxy, type Network, proxyFor } from './proxies.ts';

/** Connects to `url` as the hosts and curl would: through the corporate proxy, and trusting the company's authority. */
export function agentFor(url: URL, network: Network, options: http.AgentOptions): http.Agent {
  const proxy = proxyFor(url, network);
  if (proxy && !isHttpProxy(proxy)) throw new Error('the proxy that is set is not an HTTP or HTTPS one');
  const proxied = { ...options, proxyEnv: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy } };
  if (url.protocol !== 'https:') return new http.Agent(proxied);
  // Like them, it passes over a file that is missing.
  const own = network.caFiles.flatMap((file) => readIfPresent(file)?.toString() ?? []);
  const ca = [...getCACertificates('default'), ...getCACertificates('system'), ...own];
  return new https.Agent({ ...proxied, secureContext: createSecureContext({ ca }) });
}

/** Why a connection failed. Node's own message for a failed tunnel has the proxy's address with its password. */
export function connectionFault(error: unknown): string {
  return (messageOf(error) || String(codeOf(error))).replaceAll(/\/\/[^/\s]*@/g, '//');
}
