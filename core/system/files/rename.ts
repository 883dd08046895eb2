import { renameSync } from 'node:fs';
import { codeOf, ToolkitError } from '../../errors.ts';
import { pause } from '../pause.ts';

/** The wait blocks the thread, and a longer one would let the installer's lock go stale. */
const WAIT_MS = 2000;
const IN_USE = new Set(['EPERM', 'EACCES', 'EBUSY']);

/**
 * Windows refuses a rename while another process, such as our proxy, a host or a virus scanner, has a file open.
 * This waits for it to let go. `proceed` is asked before each attempt, and its `false` is returned.
 */
export function renameWhenFree(from: string, to: string, proceed?: () => boolean): boolean {
  const deadline = Date.now() + WAIT_MS;
  while (proceed?.() !== false) {
    try {
      renameSync(from, to);
      return true;
    } catch (cause) {
      if (process.platform !== 'win32' || !IN_USE.has(codeOf(cause) ?? '')) throw cause;
      if (Date.now() > deadline) {
        throw new ToolkitError(`${from} cannot become ${to}: one is open in another program, or read-only.`, {
          next: 'Close that program or make the file writable.',
          cause,
        });
      }
      pause(10);
    }
  }
  return false;
}
