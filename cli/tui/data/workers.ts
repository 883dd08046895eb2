import type { ChildProcess } from 'node:child_process';
import { execa } from 'execa';
import { selfCommand } from '../../../core/system/self.ts';
import { INVOKED_AS } from '../../../engines/context.ts';
import {
  type Answerer,
  type QueryName,
  type Question,
  queryNamed,
  type WorkerProgress,
  type WorkerReply,
} from './queries.ts';

/** One process answers the quick questions. A slow one gets its own, whose memory goes back when it has answered. */
export class Workers implements Answerer, Disposable {
  private readonly invokedAs: string;
  private readonly stoppable = new Set<ChildProcess>();
  private shared: ChildProcess | undefined;
  private asked = 0;

  constructor(invokedAs: string) {
    this.invokedAs = invokedAs;
    // A signal ends the dashboard with no unwinding, and a reading would go on for as long as it takes.
    for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT'] as const) {
      process.once(signal, () => {
        this[Symbol.dispose]();
        process.kill(process.pid, signal);
      });
    }
  }

  async ask(
    name: QueryName,
    input: unknown,
    tell: (progress: WorkerProgress) => void,
    signal?: AbortSignal,
  ): Promise<unknown> {
    const { apart } = queryNamed(name);
    if (!apart && !this.shared?.connected) this.shared = this.start();
    const worker = apart ? this.start() : (this.shared as ChildProcess);
    if (apart === 'reading') {
      this.stoppable.add(worker);
      signal?.addEventListener('abort', () => worker.kill());
    }
    try {
      return await exchange(worker, { id: this.asked++, name, input }, tell);
    } finally {
      this.stoppable.delete(worker);
      if (apart && worker.connected) worker.disconnect();
    }
  }

  [Symbol.dispose](): void {
    for (const worker of this.stoppable) worker.kill();
  }

  private start(): ChildProcess {
    const [file, args] = selfCommand('tui', '--worker');
    const env = { [INVOKED_AS]: this.invokedAs };
    const options = { ipc: true, stdio: 'ignore', buffer: false, cleanup: false, reject: false } as const;
    return execa(file, args, { ...options, env }).nodeChildProcess.setMaxListeners(0);
  }
}

function exchange(
  worker: ChildProcess,
  question: Question,
  tell: (progress: WorkerProgress) => void,
): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers();
  const hear = (reply: WorkerReply): void => {
    if (reply.id !== question.id) return;
    if ('output' in reply) resolve(reply.output);
    else if ('error' in reply) reject(new Error(reply.error));
    else tell(reply);
  };
  const lose = (): void => reject(new Error('The process that worked on this ended early. Press r to try again.'));
  worker.on('message', hear).on('disconnect', lose).on('error', lose);
  if (worker.connected) worker.send(question, (error) => error && lose());
  else lose();
  return promise.finally(() => worker.off('message', hear).off('disconnect', lose).off('error', lose));
}
