import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { codeOf } from '../../../core/errors.ts';
import type { ProxyState } from '../../../core/installation/proxy.ts';
import {
  CHALLENGE_PATH,
  CONTROL_PATH,
  type Identity,
  IdentitySchema,
  type Order,
  PROOF_HEADER,
  proofOf,
} from './protocol.ts';

const ANSWER_MS = 2500;
const MAX_ANSWER_CHARACTERS = 65_536;

export type Listener = ({ is: 'ours' } & Identity) | { is: 'nobody' } | { is: 'stranger'; silent?: true };

interface Question {
  headers?: Record<string, string>;
  body?: string;
  waitMs?: number;
  /** For an HTTPS address: the only certificates to trust. */
  ca?: Buffer | string;
}

/** Straight to loopback, whatever proxy the environment names. The other end may be anybody. */
export async function call(url: string, question: Question = {}): Promise<[number, string]> {
  const { headers, body, waitMs = ANSWER_MS, ca } = question;
  // Hooks speak plain HTTP, and should not pay for loading TLS.
  const { request } = ca ? await import('node:https') : await import('node:http');
  return new Promise((resolve, reject) => {
    const method = body === undefined ? 'GET' : 'POST';
    const outgoing = request(
      url,
      { method, headers, ca, agent: false, signal: AbortSignal.timeout(waitMs) },
      (response) => {
        let text = '';
        response.setEncoding('utf8').on('error', reject);
        response.on('data', (chunk: string) => {
          text += chunk;
          if (text.length > MAX_ANSWER_CHARACTERS) outgoing.destroy(new Error('the answer is too long'));
        });
        response.on('end', () => resolve([response.statusCode ?? 0, text]));
      },
    );
    outgoing.on('error', reject).end(body);
  });
}

/** Finds out who has the port, and gives away neither the token nor the secret. */
export async function challenge(proxy: ProxyState, retries = 2): Promise<Listener> {
  const nonce = randomUUID();
  try {
    const [, text] = await call(`http://127.0.0.1:${proxy.port}${CHALLENGE_PATH}${nonce}`);
    const { proof, ...identity } = v.parse(IdentitySchema, JSON.parse(text));
    return proof === proofOf(proxy, 'challenge', nonce) ? { is: 'ours', ...identity } : { is: 'stranger' };
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') return { is: 'nobody' };
    if (codeOf(error) === 'ABORT_ERR') return { is: 'stranger', silent: true };
    // A daemon that is handing over resets the connections that it has not yet accepted.
    return codeOf(error) === 'ECONNRESET' && retries > 0 ? challenge(proxy, retries - 1) : { is: 'stranger' };
  }
}

/** Returns once that daemon has closed the port, or is gone. */
export async function sendOrder(proxy: ProxyState, { pid }: Identity, order: Order): Promise<void> {
  const headers = { [PROOF_HEADER]: proofOf(proxy, order, pid) };
  await call(`http://127.0.0.1:${proxy.port}${CONTROL_PATH}${order}`, { headers, body: '' }).catch(() => undefined);
}
