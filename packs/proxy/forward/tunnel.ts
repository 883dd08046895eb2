import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { Admitted } from './gate.ts';
import { endToEnd, type Header, headersOf, without } from './headers.ts';
import type { Upstreams } from './upstream.ts';

function head(status: number, headers: readonly Header[]): Buffer {
  const lines = [`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`, ...headers.map((header) => header.join(': '))];
  return Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1');
}

export function declineUpgrade(client: Duplex, status: number): void {
  const headers: Header[] = [
    ['Connection', 'close'],
    ['Content-Length', '0'],
  ];
  client.end(head(status, headers), () => client.destroy());
}

/** Passes an upgrade on, and then the bytes in both directions, unread. */
export async function tunnel(
  upstreams: Upstreams,
  { route, url }: Admitted,
  { request, client, early }: { request: IncomingMessage; client: Duplex; early: Buffer },
): Promise<void> {
  const left = new AbortController();
  const headers: Header[] = [
    ...endToEnd(request),
    ['Connection', 'Upgrade'],
    ['Upgrade', request.headers.upgrade ?? ''],
  ];
  const outgoing = upstreams.open({ route, url, method: request.method ?? 'GET', headers, signal: left.signal });
  client.once('close', () => left.abort());
  outgoing.on('error', () => client.writable && declineUpgrade(client, 502));
  outgoing.once('response', (response) => {
    client.write(head(response.statusCode ?? 502, [...endToEnd(response), ['Connection', 'close']]));
    response.on('error', () => client.destroy()).pipe(client);
    client.once('finish', () => client.destroy());
  });
  outgoing.once('upgrade', (response, server, first) => {
    client.write(Buffer.concat([head(101, without(headersOf(response), 'keep-alive')), first]));
    server.setTimeout(0).write(early);
    server.on('error', () => client.destroy());
    client.once('close', () => server.destroy());
    client.pipe(server).pipe(client);
  });
  outgoing.end();
  await finished(client).catch(() => undefined);
}
