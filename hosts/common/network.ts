import { isHttpProxy, type Network } from '../../core/system/network/proxies.ts';

export const LOOPBACK = '127.0.0.1';

export function sparesLoopback({ noProxy = '' }: Network): boolean {
  return noProxy.split(/[\s,]+/).some((host) => host === '*' || host === LOOPBACK);
}

export function withLoopback({ noProxy }: Network): string {
  return noProxy ? `${noProxy},${LOOPBACK}` : LOOPBACK;
}

export function obstacleIn(network: Network): string | undefined {
  const proxies = [network.httpProxy, network.httpsProxy].filter((url) => url !== undefined);
  return proxies.every(isHttpProxy) ? undefined : 'its corporate proxy is not an HTTP or HTTPS one';
}
