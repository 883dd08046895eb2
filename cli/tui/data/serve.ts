import { explanationOf } from '../../../core/errors.ts';
import type { Context } from '../../../engines/context.ts';
import { createContext } from '../../context.ts';
import { invocation } from '../../views/invocation.ts';
import { type Question, queryNamed, type WorkerProgress, type WorkerReply } from './queries.ts';

const TELL_EVERY_MS = 150;

/** A new one for each question, so that a changed setting counts. */
function contextFor(tell: (progress: WorkerProgress) => void): Context {
  let [total, toldAt] = [0, 0];
  return {
    ...createContext(),
    // The user has a terminal to be asked on, though this process has none.
    command: (args) => `${invocation(process.env)} ${args}`,
    warn: (warning) => tell({ warning }),
    progress: {
      start(_label, bytes = 0) {
        total = bytes;
      },
      reach(bytes) {
        if (total === 0 || Date.now() - toldAt < TELL_EVERY_MS) return;
        toldAt = Date.now();
        tell({ share: bytes / total });
      },
      stop: () => undefined,
    },
  };
}

/** A worker of the dashboard. It ends when the dashboard lets go of it, or is gone. */
export function serveQueries(): void {
  const reply = (message: WorkerReply): void => void process.send?.(message, () => undefined);
  process.on('message', async ({ id, name, input }: Question) => {
    try {
      const run = await queryNamed(name).load();
      const context = contextFor((progress) => reply({ id, ...progress }));
      reply({ id, output: await run(context, input as never) });
    } catch (error) {
      reply({ id, error: explanationOf(error) });
    }
  });
}
