import { rmdirSync } from 'node:fs';
import { codeOf } from '../../errors.ts';

/** Returns whether the folder is gone. One that holds anything stays. */
export function removeIfEmpty(dir: string): boolean {
  try {
    rmdirSync(dir);
    return true;
  } catch (error) {
    return codeOf(error) === 'ENOENT';
  }
}
