import { resolve } from 'node:path';
import type { Env } from '../../installation/home.ts';
import type { Way } from '../routing.ts';

type Network = Pick<Way, 'httpProxy' | 'httpsProxy' | 'noProxy' | 'caFiles'>;

const LOOPBACK = '127.0.0.1';

function variable(env: Env, name: string): string | undefined {
  return env[name.toLowerCase()] || env[name] || undefined;
}

/** How a host reaches the network, from the usual variables and those that name its certificate files. */
export function networkOf(env: Env, caVariables: readonly string[]): Network {
  const proxy = (name: string): string | undefined => {
    const url = variable(env, name) ?? variable(env, 'ALL_PROXY');
    return url && !url.includes('://') ? `http://${url}` : url;
  };
  return {
    httpProxy: proxy('HTTP_PROXY'),
    httpsProxy: proxy('HTTPS_PROXY'),
    noProxy: variable(env, 'NO_PROXY'),
    caFiles: [...new Set(caVariables.flatMap((name) => (env[name] ? resolve(env[name]) : [])))],
  };
}

export function sparesLoopback({ noProxy = '' }: Network): boolean {
  return noProxy.split(/[\s,]+/).some((host) => host === '*' || host === LOOPBACK);
}

export function withLoopback({ noProxy }: Network): string {
  return noProxy ? `${noProxy},${LOOPBACK}` : LOOPBACK;
}

/** `exempts` says that the host can be told to reach us without its corporate proxy. */
export function obstacleIn(network: Network, exempts: boolean): string | undefined {
  const proxies = [network.httpProxy, network.httpsProxy].filter((url) => url !== undefined);
  if (proxies.some((url) => !/^https?:\/\//i.test(url))) return 'its corporate proxy is not an HTTP or HTTPS one';
  if (exempts || !network.httpProxy || sparesLoopback(network)) return undefined;
  return `HTTP_PROXY would carry its requests away from this machine: add ${LOOPBACK} to NO_PROXY and install again`;
}
