import { readFileSync, statSync } from 'node:fs';
import { MAX_RESULT_BYTES } from '../../core/kernel/dispatch.ts';

/** Large output that a host has put in a file. `undefined` if that is unreadable, too large or not UTF-8. */
export function readSavedOutput(path: string): string | undefined {
  try {
    const stat = statSync(path);
    if (!stat.isFile() || stat.size > MAX_RESULT_BYTES) return undefined;
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch {
    return undefined;
  }
}
