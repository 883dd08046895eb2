import { setTimeout as sleep } from 'node:timers/promises';
import type { Env } from '../../../core/system/home.ts';
import type { Ending, HeadlessJob } from '../../../hosts/headless.ts';
import type { BenchPlan } from '../plan/plan.ts';
import type { BenchRun } from '../results.ts';
import { type MeteredUsage, NOTHING, readMeter } from './meter.ts';
import { endOf, type Runner } from './runner.ts';

const POLL_MS = 500;

export interface Work {
  reading: MeteredUsage;
  limit?: BenchRun['limit'];
  /** We ended the host, so a request may have been under way. */
  wasCut: boolean;
  error?: string;
}

/** Lets the host work on a prompt, and ends it when its transcripts show the limit or a model with no price. */
export async function runAgent(
  plan: BenchPlan,
  job: HeadlessJob,
  prompt: string,
  users: Env,
  runner: Runner,
): Promise<Work> {
  const { headless, file, prices, program = headless.program, key = '' } = plan;
  const read = (): Promise<MeteredUsage> => readMeter(runner.workspace, file.host, prices);
  const stop = new AbortController();
  let isRunning = true;
  const watching = (async () => {
    while (isRunning && !stop.signal.aborted) {
      // A transcript may be in the middle of being made. The reading at the end does throw.
      const { costUsd, unpriced } = await read().catch(() => NOTHING);
      if (isRunning && (costUsd >= job.limitUsd || unpriced)) stop.abort();
      else await sleep(POLL_MS);
    }
  })();

  const { args, env } = headless.launch(job, users[key] ?? '');
  const options = { env: { [key]: users[key], ...env }, input: prompt, stop: stop.signal };
  const ended = await runner.run(program, args, options).finally(() => {
    isRunning = false;
    return watching;
  });
  const reading = await read();
  if (stop.signal.aborted || ended.timedOut) return { reading, wasCut: true, limit: ended.timedOut ? 'time' : 'cost' };
  const ending: Ending = headless.ending?.(ended.output) ?? { is: ended.failed ? 'error' : 'done' };
  if (ending.is === 'error') return { reading, wasCut: false, error: ending.message ?? `it ${endOf(ended)}` };
  return { reading, wasCut: false, limit: ending.is === 'limit' ? 'cost' : undefined };
}
