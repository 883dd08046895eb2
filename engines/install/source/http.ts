import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import got, { HTTPError, type NormalizedOptions, RequestError } from 'got';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
import { classifyFailure } from '../../../core/kernel/retry.ts';
import { trustedAuthorities } from '../../../core/system/network/authorities.ts';
import { isHttpProxy, networkOf, proxyFor } from '../../../core/system/network/proxies.ts';
import { UnreachableError } from './unreachable.ts';

const ATTEMPTS = 3;

class UnusableProxy extends Error {}

/** Chosen per request, since a redirect may lead to a host that `NO_PROXY` treats differently. */
function useProxy(options: NormalizedOptions): void {
  const url = new URL(String(options.url));
  const proxy = proxyFor(url, networkOf(process.env, []));
  if (proxy && !isHttpProxy(proxy)) throw new UnusableProxy('the proxy that is set is not an HTTP or HTTPS one');
  if (url.protocol === 'https:') options.https = { certificateAuthority: trustedAuthorities() };
  options.agent = proxy
    ? { http: new HttpProxyAgent({ proxy }), https: new HttpsProxyAgent({ proxy }) }
    : { http: undefined, https: undefined };
}

/** How long to wait before the next attempt, or `undefined` if another would not help. */
function delayAfter(error: RequestError, attempt: number): number | undefined {
  if (error.cause instanceof UnusableProxy) return undefined;
  const { kind, retry, waitMs } = classifyFailure(error, { attempt });
  // A download changes nothing, so a fault that has no name, such as a body that ends early, is tried again too.
  return retry || kind === 'unknown' ? waitMs : undefined;
}

function causeOf(error: RequestError): string {
  if (!(error instanceof HTTPError)) return error.message;
  const asked = error.response.headers['retry-after'];
  return `the server answered ${error.response.statusCode}${asked ? ` (Retry-After: ${asked})` : ''}`;
}

/** Streams a URL into `consume`, which starts afresh on each attempt. */
export async function download<T>(
  url: string,
  shownAs: string,
  silenceMs: number,
  consume: (body: Readable) => Promise<T>,
): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    const body = got.stream(url, {
      // The digest is of the bytes as they are stored, whatever Content-Encoding a server puts on them.
      decompress: false,
      retry: { limit: 0 },
      headers: { 'user-agent': 'toolkit' },
      timeout: { lookup: silenceMs, connect: silenceMs, secureConnect: silenceMs, socket: silenceMs },
      hooks: { beforeRequest: [useProxy] },
    });
    try {
      return await consume(body);
    } catch (cause) {
      if (!(cause instanceof RequestError)) throw cause;
      const delay = attempt + 1 < ATTEMPTS ? delayAfter(cause, attempt) : undefined;
      if (delay === undefined) {
        throw new UnreachableError(`Could not fetch ${shownAs}: ${causeOf(cause)}.`, {
          next: 'Check the address, your connection and HTTPS_PROXY.',
          cause,
        });
      }
      await sleep(delay);
    } finally {
      body.destroy();
    }
  }
}
