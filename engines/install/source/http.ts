import type { Readable } from 'node:stream';
import got, { HTTPError, type NormalizedOptions, type Request, RequestError } from 'got';
import { agentFor, connectionFault } from '../../../core/system/network/agent.ts';
import { networkOf } from '../../../core/system/network/proxies.ts';
import { UnreachableError } from './unreachable.ts';

const RETRY = {
  limit: 2,
  backoffLimit: 600,
  maxRetryAfter: 60_000,
  // A body that ends early is not among got's reasons.
  errorCodes: [...(got.defaults.options.retry.errorCodes ?? []), 'ERR_HTTP_CONTENT_LENGTH_MISMATCH'],
};

/** Chosen per request, since a redirect may lead to a host that `NO_PROXY` treats differently. */
function useProxy(options: NormalizedOptions, silenceMs: number): void {
  const url = new URL(String(options.url));
  // got's own timeouts begin only once a tunnel stands.
  options.agent = { [url.protocol.slice(0, -1)]: agentFor(url, networkOf(process.env, []), { timeout: silenceMs }) };
}

function causeOf(error: RequestError): string {
  if (!(error instanceof HTTPError)) return connectionFault(error);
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
  async function attempt(body: Request): Promise<T> {
    // To retry, got waits, ends this stream, and offers the next one.
    let nextStream: (() => Request) | undefined;
    body.once('retry', (_count, _error, createRetryStream) => {
      nextStream = createRetryStream;
    });
    try {
      return await consume(body);
    } catch (cause) {
      if (nextStream) return attempt(nextStream());
      if (!(cause instanceof RequestError)) throw cause;
      throw new UnreachableError(`Could not fetch ${shownAs}: ${causeOf(cause)}.`, {
        next: 'Check the address, your connection and HTTPS_PROXY.',
        cause,
      });
    } finally {
      body.destroy();
    }
  }
  return attempt(
    got.stream(url, {
      // The digest is of the bytes as they are stored, whatever Content-Encoding a server puts on them.
      decompress: false,
      retry: RETRY,
      headers: { 'user-agent': 'toolkit' },
      timeout: { lookup: silenceMs, connect: silenceMs, secureConnect: silenceMs, socket: silenceMs },
      hooks: { beforeRequest: [(options) => useProxy(options, silenceMs)] },
    }),
  );
}
