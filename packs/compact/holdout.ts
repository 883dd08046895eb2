import { hash } from 'node:crypto';
import type { Origin } from '../../core/kernel/events.ts';

/** Whether a session is left alone, with its subagents. Session ids are random, so their digest is a fair lot. */
export function isHeldOut({ session }: Pick<Origin, 'session'>, share: number): boolean {
  return hash('sha256', `holdout ${session}`, 'buffer').readUInt32BE() / 2 ** 32 < share;
}
