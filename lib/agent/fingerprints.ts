import { fingerprints as guard } from '../../packs/hooks/index.ts';
import type { Call } from './tool.ts';

/** Equal for two calls of one tool with the same arguments, whatever their ids and the order of their keys. */
export function callFingerprint({ name, input }: Pick<Call, 'name' | 'input'>): string {
  return guard.callFingerprint({ id: '', name, kind: 'other', subject: '', input });
}

/** Equal for two failures that differ only in durations, clock times, addresses and process ids. */
export const failureFingerprint: (text: string) => string = guard.failureFingerprint;
