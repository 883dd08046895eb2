import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { headOf } from '../../../core/kernel/text.ts';
import { connectionFault } from '../../../core/system/network/agent.ts';
import { proxyFor } from '../../../core/system/network/proxies.ts';
import type { Wire } from '../../../core/wires/wire.ts';
import { codingOf, MAX_BODY_BYTES, readAll } from './body.ts';
import type { Admitted } from './gate.ts';
import { endToEnd, type Header } from './headers.ts';
import { ModelCall } from './model-call.ts';
import { Refusal } from './refusal.ts';
import type { ProxyResources } from './resources.ts';
import { tap } from './tap.ts';
import { checkUnmetered } from './unmetered.ts';
import type { Outgoing, Upstreams } from './upstream.ts';

/** How an upstream says that it does not like what is in a request. */
const REJECTIONS = [400, 422];
const MAX_ERROR_BYTES = 1024 * 1024;

export interface Forwarder {
  resources: ProxyResources;
  upstreams: Pick<Upstreams, 'send'>;
}

/** One request, from the client to the upstream and back. */
export async function exchange(
  { resources, upstreams }: Forwarder,
  admitted: Admitted,
  wire: Wire | undefined,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const left = new AbortController();
  response.once('close', () => response.writableFinished || left.abort());
  const { route, url } = admitted;
  const outgoing: Outgoing = {
    route,
    url,
    method: request.method ?? 'GET',
    headers: endToEnd(request),
    signal: left.signal,
  };
  const send = (body: Buffer | IncomingMessage, headers = outgoing.headers): Promise<IncomingMessage> =>
    upstreams.send({ ...outgoing, headers }, body).catch((error: unknown) => {
      throw unreachable(admitted, error);
    });
  if (!wire || request.method !== 'POST') {
    if (request.method === 'POST') checkUnmetered(resources, admitted, request.headers);
    const chunked: Header[] = request.headers['transfer-encoding'] ? [['Transfer-Encoding', 'chunked']] : [];
    return passBack(await send(request, [...outgoing.headers, ...chunked]), response);
  }

  using call = new ModelCall(resources, admitted, wire, request.headers);
  const answer = await ask(request, call, send);
  const warning = call.warning?.replaceAll(/[^ -~]/g, '?');
  const passing = passBack(answer, response, warning ? [['X-Toolkit-Warning', warning]] : []);
  // Settled before the client sees the end, since its next request depends on this bill.
  call.settle(await tap(answer, wire), answer);
  await passing;
}

function unreachable({ route, url }: Admitted, error: unknown): Refusal {
  const proxy = URL.parse(proxyFor(url, route) ?? '')?.host;
  return new Refusal(
    'unreachable',
    `${url.host} could not be reached ${proxy ? `through ${proxy}` : 'directly'} (${connectionFault(error)}). If HTTPS_PROXY or your ` +
      'certificates have changed, run "toolkit plugin install proxy" again. To go direct, run "toolkit off".',
  );
}

/** Apart from `exchange`, so that the bodies are let go while the answer streams. */
async function ask(
  request: IncomingMessage,
  call: ModelCall,
  send: (body: Buffer) => Promise<IncomingMessage>,
): Promise<IncomingMessage> {
  const body = await readAll(request, MAX_BODY_BYTES);
  if (!body) throw new Refusal('too-large', `the request is over its limit of ${MAX_BODY_BYTES / 2 ** 20} MB.`);
  const edited = await call.prepare(body);
  if (!edited) return send(body);
  const first = await send(edited);
  if (!REJECTIONS.includes(first.statusCode ?? 0)) return first;
  const detail = await complaintIn(first);
  const second = await send(body);
  // If the original fails too, the fault was not in our edit.
  if ((second.statusCode ?? 0) < 400) call.rejectedUpstream(detail);
  return second;
}

async function complaintIn(response: IncomingMessage): Promise<string> {
  try {
    const raw = (await readAll(response, MAX_ERROR_BYTES)) ?? Buffer.alloc(0);
    const decoded = await codingOf(response.headers['content-encoding'])?.decode(raw, {
      maxOutputLength: MAX_ERROR_BYTES,
    });
    const { error } = JSON.parse((decoded ?? raw).toString()) as { error: { message: string } };
    // Some gateways quote the request's key in their errors.
    return `${response.statusCode} ${headOf(error.message.replaceAll(/[\w-]{32,}/g, '...'), 200)}`;
  } catch {
    return `status ${response.statusCode}`;
  }
}

/** Byte for byte and as it arrives. `pipe` holds the upstream back while the client is slow. */
async function passBack(answer: IncomingMessage, response: ServerResponse, extra: Header[] = []): Promise<void> {
  response.sendDate = false;
  response.writeHead(answer.statusCode ?? 502, [...endToEnd(answer), ...extra].flat()).flushHeaders();
  // Ending the socket delivers what came, and leaves out the last chunk: the client sees a cut.
  answer.on('error', () => response.socket?.destroySoon());
  answer.pipe(response);
  await finished(response).catch(() => answer.destroy());
}
