import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../../core/errors.ts';
import type { ProxyState } from '../../../core/installation/proxy.ts';
import { wireFor } from '../../../core/wires/registry.ts';
import { exchange } from '../forward/exchange.ts';
import { admit, refuseWebPages, sameSecret } from '../forward/gate.ts';
import { Refusal, sendJson } from '../forward/refusal.ts';
import { ProxyResources, type ResourceOptions } from '../forward/resources.ts';
import { declineUpgrade, tunnel } from '../forward/tunnel.ts';
import { checkUnmetered } from '../forward/unmetered.ts';
import { Upstreams } from '../forward/upstream.ts';
import { acceptTls } from '../tls/accept.ts';
import { CHALLENGE_PATH, CONTROL_PATH, type Identity, ORDERS, type Order, PROOF_HEADER, proofOf } from './protocol.ts';

/** Longer than clients keep an idle connection, so that they close it and never we. */
const KEEP_ALIVE_MS = 10 * 60_000;
const MAX_HEADER_BYTES = 256 * 1024;

export interface ServerOptions extends ResourceOptions {
  proxy(): ProxyState;
  identity: Omit<Identity, 'active' | 'pid'>;
}

/** The listener on loopback. Holding the port is what makes it the one instance. */
export class ProxyServer {
  readonly resources: ProxyResources;
  /** Resolves when it is told to leave. */
  readonly left: Promise<Order>;
  /** Resolves when it has also finished what was under way. */
  readonly ended: Promise<void>;
  private readonly options: ServerOptions;
  private readonly upstreams = new Upstreams();
  private readonly http: Server;
  private readonly underWay = new Set<Promise<void>>();
  private readonly closed: Promise<unknown>;
  private readonly leaving = new AbortController();

  constructor(options: ServerOptions) {
    this.options = options;
    this.resources = new ProxyResources(options);
    const limits = { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES };
    this.http = createServer(limits, (request, response) => this.count(this.answer(request, response)));
    acceptTls(
      this.http,
      () => options.proxy().tlsDir,
      (error) => this.resources.fault('a TLS connection', error),
    );
    this.http.on('upgrade', (request, client, early) => this.count(this.upgrade(request, client, early)));
    this.closed = new Promise((resolve) => this.http.once('close', resolve));
    this.left = once(this.leaving.signal, 'abort').then(() => this.leaving.signal.reason as Order);
    this.ended = this.left.then(() => this.drain());
  }

  async listen(): Promise<void> {
    await once(this.http.listen({ host: '127.0.0.1', port: this.options.proxy().port, exclusive: true }), 'listening');
  }

  get isListening(): boolean {
    return this.http.listening;
  }

  /** Frees the port at once. Streams that are under way run to their end. */
  leave(order: Order): void {
    this.http.close();
    this.leaving.abort(order);
  }

  private async drain(): Promise<void> {
    await this.closed;
    await Promise.all(this.underWay);
    this.upstreams.close();
    this.resources[Symbol.dispose]();
  }

  private count(work: Promise<void>): void {
    const counted = work
      .catch((error: unknown) => this.resources.fault('a request', error))
      .then(() => {
        this.underWay.delete(counted);
        if (this.leaving.signal.aborted) this.http.closeIdleConnections();
      });
    this.underWay.add(counted);
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url?.split('?')[0] ?? '';
    const wire = wireFor(path);
    if (this.leaving.signal.aborted) response.shouldKeepAlive = false;
    try {
      if (path.startsWith(CHALLENGE_PATH) || path.startsWith(CONTROL_PATH))
        return this.control(path, request, response);
      const admitted = await admit(request, this.options.proxy());
      await exchange({ resources: this.resources, upstreams: this.upstreams }, admitted, wire, request, response);
    } catch (error) {
      if (response.headersSent || response.destroyed) response.destroy();
      else if (error instanceof Refusal) error.send(response, wire);
      else {
        new Refusal('unreachable', `${messageOf(error)}. To go direct, run "toolkit off".`).send(response, wire);
        throw error;
      }
    }
  }

  private control(path: string, request: IncomingMessage, response: ServerResponse): void {
    refuseWebPages(request);
    const proxy = this.options.proxy();
    if (path.startsWith(CHALLENGE_PATH)) {
      const proof = proofOf(proxy, 'challenge', path.slice(CHALLENGE_PATH.length));
      sendJson(response, 200, { proof, pid: process.pid, active: this.underWay.size, ...this.options.identity });
      return;
    }
    const order = ORDERS.find((name) => path === CONTROL_PATH + name);
    if (!order || !sameSecret(String(request.headers[PROOF_HEADER]), proofOf(proxy, order, process.pid))) {
      throw new Refusal('forbidden', 'only its own installation may control it.');
    }
    this.leave(order);
    sendJson(response, 200, {}, { connection: 'close' });
  }

  private async upgrade(request: IncomingMessage, client: Duplex, early: Buffer): Promise<void> {
    client.on('error', () => client.destroy());
    try {
      const admitted = await admit(request, this.options.proxy());
      // A WebSocket is tunnelled unread, so nothing on it is metered or edited. A 426 makes this client use HTTP.
      if (wireFor(admitted.url.pathname)?.fallsBackToHttp) return declineUpgrade(client, 426);
      checkUnmetered(this.resources, admitted, request.headers);
      await tunnel(this.upstreams, admitted, { request, client, early });
    } catch (error) {
      declineUpgrade(client, error instanceof Refusal ? error.status : 502);
    }
  }
}
