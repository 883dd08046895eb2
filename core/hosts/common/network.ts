import { isHttpProxy, type Network } from '../../network/proxies.ts';

const LOOPBACK = '127.0.0.1';

export function sparesLoopback({ noProxy = '' }: Network): boolean {
  return noProxy.split(/[\s,]+/).some((host) => host === '*' || host === LOOPBACK);
}

export function withLoopback({ noProxy }: Network): string {
  return noProxy ? `${noProxy},${LOOPBACK}` : LOOPBACK;
}

/** `exempts` says that the host can be told to reach us without its corporate proxy. */
export function obstacleIn(network: Network, exempts: boolean): string | undefined {
  const proxies = [network.httpProxy, network.httpsProxy].filter((url) => url !== undefined);
  if (!proxies.every(isHttpProxy)) return 'its corporate proxy is not an HTTP or HTTPS one';
  if (exempts || !network.httpProxy || sparesLoopback(network)) return undefined;
  return `HTTP_PROXY would carry its requests away from this machine: add ${LOOPBACK} to NO_PROXY and install again`;
}
