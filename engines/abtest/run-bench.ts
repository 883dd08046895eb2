import { ToolkitError } from '../../core/errors.ts';
import { isWithin } from '../../core/system/files/paths.ts';
import { readStamp } from '../../core/system/stamp.ts';
import { MINUTE_MS } from '../../core/time.ts';
import type { Context } from '../context.ts';
import type { BenchPlan } from './plan/plan.ts';
import { type Slot, scheduleOf } from './plan/schedule.ts';
import {
  type BenchRun,
  chargedIn,
  keyOf,
  lockResults,
  pendingIn,
  type Results,
  type RunKey,
  readResults,
  setAside,
  writeResults,
} from './results.ts';
import { endRun } from './run/end.ts';
import { Runner } from './run/runner.ts';
import { checkTask, runTask } from './run/task.ts';
import { startWatchdog } from './run/watchdog.ts';
import { Workspace } from './run/workspace.ts';

/** Why a bench ended with runs left. */
export type Stop = 'cap' | 'interrupted' | 'aborted';

export interface BenchOutcome {
  results: Results;
  stopped?: Stop;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Shorter values are flags and names, and hiding them would garble the output. */
const SECRET_LENGTH = 8;

/** Makes the runs that are left, one at a time, and saves each as it ends. */
export async function runBench(
  context: Context,
  plan: BenchPlan,
  onRun: (run: BenchRun, results: Results) => void,
): Promise<BenchOutcome> {
  if (isWithin(context.home.root, plan.out)) context.home.ensure('data');
  await using _lock = await lockResults(plan.out);
  const results = await takeOver(context, plan);
  await using watchdog = startWatchdog(plan.out);
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return { results, stopped: await runAll() };
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    return { results, stopped: 'interrupted' };
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    context.progress.stop();
  }

  async function runAll(): Promise<Stop | undefined> {
    const schedule = scheduleOf(plan.file);
    for (const task of plan.file.tasks.filter(({ name }) => !results.runs.some((run) => run.task === name)))
      await inWorkspace(`Trying the check of ${task.name}`, (runner) => checkTask(plan, task, runner));
    for (;;) {
      const pending = pendingIn(results);
      const slot = schedule.find((one) => pending.has(keyOf(runKeyOf(one))));
      if (!slot) return undefined;
      // A run that the cap cut short would count against its arm.
      if (chargedIn(results) + plan.file.max_run_usd > plan.capUsd) return 'cap';
      const run = await inWorkspace(`Running ${slot.task.name} with ${slot.arm.name}`, (runner) =>
        runOne(slot, runner),
      );
      onRun(run, results);
      if (run.outcome === 'aborted') return 'aborted';
    }
  }

  async function runOne(slot: Slot, runner: Runner): Promise<BenchRun> {
    const folder = runner.workspace.root;
    const { output } = await runner.run(plan.program ?? '', ['--version']);
    const versions = `${plan.headless.program} ${/\d+\.\d+\S*/.exec(output)?.[0] ?? 'unknown'}, toolkit ${readStamp().version}`;
    const measured = await runTask(plan, slot, context.env, runner, () =>
      save({ folder, run: { ...runKeyOf(slot), limitUsd: plan.file.max_run_usd } }),
    );
    const run = { ...runKeyOf(slot), ...measured, endedAt: new Date().toISOString(), versions };
    results.runs.push(run);
    save({ folder });
    return run;
  }

  async function inWorkspace<T>(label: string, work: (runner: Runner) => Promise<T>): Promise<T> {
    const { file, headless, key = '' } = plan;
    const workspace = Workspace.fresh();
    const env = { ...workspace.env(context.env, file.pass_env), ...headless.folders(workspace.home) };
    const secrets = [key, ...file.pass_env].map((name) => context.env[name] ?? '');
    const runner = new Runner(workspace, env, {
      signal: interruption.signal,
      onProcess: watchdog.watch,
      timeoutMs: Math.ceil(file.timeout_minutes * MINUTE_MS),
      secrets: [...secrets, plan.baseUrl ?? ''].filter(({ length }) => length >= SECRET_LENGTH),
    });
    context.progress.start(label);
    save({ folder: workspace.root });
    try {
      workspace.create();
      return await work(runner);
    } finally {
      context.progress.stop();
      await endRun(plan.out, results, plan.prices, context.warn);
    }
  }

  function save(underway: Results['underway']): void {
    results.underway = underway;
    writeResults(plan.out, results);
  }
}

/** Reads the results again under the lock: another process may have added to them since the plan was made. */
async function takeOver({ warn }: Context, { out, prices, restart, results: planned }: BenchPlan): Promise<Results> {
  const found = readResults(out);
  if (found) await endRun(out, found, prices, warn);
  if (!found || chargedIn(found) === 0) return planned;
  if (restart) {
    setAside(out);
    return planned;
  }
  if (found.fingerprint === planned.fingerprint && found.gateway === planned.gateway) return found;
  throw new ToolkitError(`Another bench has just written to ${out}.`, {
    next: 'Wait until it has finished, or give --out another folder.',
  });
}

function runKeyOf({ task, arm, repeat }: Slot): RunKey {
  return { task: task.name, arm: arm.name, repeat };
}
