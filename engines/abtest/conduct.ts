import { ToolkitError } from '../../core/errors.ts';
import { isWithin } from '../../core/system/files/paths.ts';
import { readStamp } from '../../core/system/stamp.ts';
import type { Context } from '../context.ts';
import type { Plan } from './plan/plan.ts';
import { type Slot, scheduleOf } from './plan/schedule.ts';
import {
  chargedIn,
  keyOf,
  lockResults,
  type Place,
  pendingIn,
  type Results,
  type Run,
  readResults,
  setAside,
  writeResults,
} from './results.ts';
import { Runner } from './run/runner.ts';
import { settle } from './run/settle.ts';
import { rehearse, runTrial } from './run/trial.ts';
import { startWarden, type Warden } from './run/warden.ts';
import { Workspace } from './run/workspace.ts';

/** Why a bench ended with runs left. */
export type Stop = 'cap' | 'interrupted' | 'aborted';

export interface Conducted {
  results: Results;
  stopped?: Stop;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Shorter values are flags and names, and hiding them would garble the output. */
const SECRET_LENGTH = 8;

/** Makes the runs that are left, one at a time, and saves each as it ends. */
export async function conduct(
  context: Context,
  plan: Plan,
  onRun: (run: Run, results: Results) => void,
): Promise<Conducted> {
  if (isWithin(context.home.root, plan.out)) context.home.ensure('data');
  await using _lock = await lockResults(plan.out);
  const results = await takeOver(context, plan);
  await using warden = startWarden(plan.out);
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return { results, stopped: await new Conductor(context, plan, results, warden, interruption.signal).runAll(onRun) };
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    return { results, stopped: 'interrupted' };
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    context.progress.stop();
  }
}

/** Reads the results again under the lock: another process may have added to them since the plan was made. */
async function takeOver({ warn }: Context, { out, prices, restart, results: planned }: Plan): Promise<Results> {
  const found = readResults(out);
  if (found) await settle(out, found, prices, warn);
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

function placeOf({ task, arm, repeat }: Slot): Place {
  return { task: task.name, arm: arm.name, repeat };
}

class Conductor {
  private readonly context: Context;
  private readonly plan: Plan;
  private readonly results: Results;
  private readonly warden: Warden;
  private readonly signal: AbortSignal;

  constructor(context: Context, plan: Plan, results: Results, warden: Warden, signal: AbortSignal) {
    this.context = context;
    this.plan = plan;
    this.results = results;
    this.warden = warden;
    this.signal = signal;
  }

  async runAll(onRun: (run: Run, results: Results) => void): Promise<Stop | undefined> {
    const { plan, results } = this;
    const schedule = scheduleOf(plan.file);
    for (const task of plan.file.tasks.filter(({ name }) => !results.runs.some((run) => run.task === name)))
      await this.inWorkspace(`Trying the check of ${task.name}`, (runner) => rehearse(plan, task, runner));
    for (;;) {
      const pending = pendingIn(results);
      const slot = schedule.find((one) => pending.has(keyOf(placeOf(one))));
      if (!slot) return undefined;
      // A run that the cap cut short would count against its arm.
      if (chargedIn(results) + plan.file.max_run_usd > plan.capUsd) return 'cap';
      const run = await this.inWorkspace(`Running ${slot.task.name} with ${slot.arm.name}`, (runner) =>
        this.runOne(slot, runner),
      );
      onRun(run, results);
      if (run.outcome === 'aborted') return 'aborted';
    }
  }

  private async runOne(slot: Slot, runner: Runner): Promise<Run> {
    const { plan, results } = this;
    const folder = runner.workspace.root;
    const { output } = await runner.run(plan.program ?? '', ['--version']);
    const versions = `${plan.headless.program} ${/\d+\.\d+\S*/.exec(output)?.[0] ?? 'unknown'}, toolkit ${readStamp().version}`;
    const measured = await runTrial(plan, slot, this.context.env, runner, () =>
      this.save({ folder, run: { ...placeOf(slot), limitUsd: plan.file.max_run_usd } }),
    );
    const run = { ...placeOf(slot), ...measured, endedAt: new Date().toISOString(), versions };
    results.runs.push(run);
    this.save({ folder });
    return run;
  }

  private async inWorkspace<T>(label: string, work: (runner: Runner) => Promise<T>): Promise<T> {
    const { context, plan, signal } = this;
    const { file, headless, key = '' } = plan;
    const workspace = Workspace.fresh();
    const env = { ...workspace.env(context.env, file.pass_env), ...headless.folders(workspace.home) };
    const secrets = [key, ...file.pass_env].map((name) => context.env[name] ?? '');
    const runner = new Runner(workspace, env, {
      signal,
      onProcess: this.warden.watch,
      timeoutMs: Math.ceil(file.timeout_minutes * 60_000),
      secrets: [...secrets, plan.baseUrl ?? ''].filter(({ length }) => length >= SECRET_LENGTH),
    });
    context.progress.start(label);
    this.save({ folder: workspace.root });
    try {
      workspace.create();
      return await work(runner);
    } finally {
      context.progress.stop();
      await settle(plan.out, this.results, plan.prices, context.warn);
    }
  }

  private save(underway: Results['underway']): void {
    this.results.underway = underway;
    writeResults(this.plan.out, this.results);
  }
}
