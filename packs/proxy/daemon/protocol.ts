import { createHmac } from 'node:crypto';
import * as v from 'valibot';
import { DAEMON_ROLE, type ProxyState } from '../../../core/installation/proxy.ts';

export const CHALLENGE_PATH = '/toolkit-challenge/';
export const CONTROL_PATH = '/toolkit-control/';
export const PROOF_HEADER = 'x-toolkit-proof';

/** Both close the port at once and finish what is under way. After `yield` a service manager starts us again. */
export const ORDERS = ['stop', 'yield'] as const;

export const IdentitySchema = v.object({
  proof: v.string(),
  pid: v.number(),
  version: v.string(),
  build: v.string(),
  /** Whether a service manager started it. */
  supervised: v.boolean(),
  /** Requests under way. */
  active: v.number(),
});

export type Order = (typeof ORDERS)[number];
export type Identity = Omit<v.InferOutput<typeof IdentitySchema>, 'proof'>;

/** The port is signed too, so another program cannot get the proof from a daemon of ours on a different port. */
export function proofOf({ secret, port }: ProxyState, purpose: 'challenge' | Order, subject: string | number): string {
  return createHmac('sha256', secret).update(`${purpose} ${port} ${subject}`).digest('hex');
}

/** What the daemon announces while it lives. */
export function daemonRole(port: number): string {
  return `${DAEMON_ROLE} ${port}`;
}
