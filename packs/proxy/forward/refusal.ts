import type { ServerResponse } from 'node:http';
import { anthropicMessages } from '../../../core/wires/anthropic/wire.ts';
import type { Failure, Wire } from '../../../core/wires/wire.ts';

const STATUSES: Record<Failure, number> = {
  credentials: 401,
  budget: 402,
  forbidden: 403,
  'too-large': 413,
  unreachable: 502,
};

/** A request that we answer ourselves. */
export class Refusal extends Error {
  readonly failure: Failure;
  readonly status: number;

  constructor(failure: Failure, message: string) {
    super(`toolkit proxy: ${message}`);
    this.failure = failure;
    this.status = STATUSES[failure];
  }

  /** On a path of no known wire, the form is one that every provider's clients find the message in. */
  send(response: ServerResponse, wire: Wire = anthropicMessages): void {
    const retry = this.failure === 'unreachable' ? {} : { 'x-should-retry': 'false' };
    sendJson(response, this.status, wire.error(this.failure, this.status, this.message), retry);
  }
}

export function sendJson(response: ServerResponse, status: number, data: unknown, headers = {}): void {
  const body = Buffer.from(JSON.stringify(data));
  response
    .writeHead(status, { 'content-type': 'application/json', 'content-length': body.length, ...headers })
    .end(body);
}
