import { lock } from 'proper-lockfile';
import { codeOf, ToolkitError } from '../../../core/errors.ts';
import type { Context } from '../../context.ts';

/** A holder renews the lock every second, so one that has not for this long was killed. */
const STALE_MS = 5000;
const POLL_MS = 250;
const WAIT_MS = 120_000;

/** One lock guards every change to the installation. */
export async function withLock<T>({ home, progress, warn }: Context, work: () => Promise<T>): Promise<T> {
  // As after Ctrl-Z or a sleep. Ending at once is harmless, as a kill is, and going on beside the new holder is not.
  const onCompromised = (): never => {
    progress.stop();
    warn('This command was paused, and another took over the installation. "toolkit status" shows what is left to do.');
    process.exit(1);
  };
  const options = { lockfilePath: home.lock, realpath: false, stale: STALE_MS, update: 1000, onCompromised };
  const deadline = Date.now() + WAIT_MS;
  let release: (() => Promise<void>) | undefined;
  for (let waiting = false; !release; waiting = true) {
    try {
      // The holder may be purging, which takes the folder with it.
      home.ensure();
      release = await lock(home.root, options);
    } catch (cause) {
      if (codeOf(cause) !== 'ELOCKED' && codeOf(cause) !== 'ENOENT') throw cause;
      if (Date.now() > deadline) {
        throw new ToolkitError('Another toolkit command is changing this installation.', {
          next: 'Wait until it has finished.',
          cause,
        });
      }
      if (!waiting) progress.start('Waiting for another toolkit command');
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }
  progress.stop();
  try {
    return await work();
  } finally {
    await release();
  }
}
