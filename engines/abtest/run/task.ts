import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { saveTrust, trustIn } from '../../../core/config/trust.ts';
import { ToolkitError } from '../../../core/errors.ts';
import { type Env, Home } from '../../../core/system/home.ts';
import type { HeadlessJob } from '../../../hosts/headless.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import type { BenchPlan } from '../plan/plan.ts';
import type { Slot } from '../plan/schedule.ts';
import type { TaskSource } from '../plan/source.ts';
import type { BenchTask } from '../plan/task-file.ts';
import type { BenchRun, RunKey } from '../results.ts';
import { runAgent } from './agent.ts';
import { expandsIn, installPacks, whyInert } from './packs.ts';
import { copyFor } from './repository.ts';
import { endOf, type Runner } from './runner.ts';

type Measured = Omit<BenchRun, keyof RunKey | 'endedAt' | 'versions'>;

/** A shell's exit codes for a command that it cannot run or find. */
const NOT_STARTED = [126, 127];

/** Shows, at no cost, that a task can be set up and that its check tells work from none. */
export async function checkTask(plan: BenchPlan, task: BenchTask, runner: Runner): Promise<void> {
  const copy = await copyFor(task, plan.sources.get(task) as TaskSource, runner);
  await assertNotRerouted(plan, task, runner);
  const checked = await copy.check();
  if (!checked.failed) {
    throw new ToolkitError(`The check of the task "${task.name}" passes before any work is done.`, {
      next: 'Give it a check that fails until the task is solved.',
    });
  }
  if (checked.timedOut || NOT_STARTED.includes(checked.exitCode ?? 0)) {
    throw new ToolkitError(`The check of the task "${task.name}" cannot run. It ${endOf(checked)}`, {
      next: 'Install what it needs, or do so in the task\'s setup. If it runs a file that the agent is to write, start with "test -x FILE &&".',
    });
  }
}

/** The user agreed to where their key goes, and a repository's own settings could name another place. */
async function assertNotRerouted(
  { file, account }: BenchPlan,
  task: BenchTask,
  { env, workspace }: Runner,
): Promise<void> {
  const host = hostNamed(file.host);
  const paths = (await host.setup()).locate(env);
  const route = {
    id: '',
    host: file.host,
    paths,
    provider: account.provider,
    fromShell: false,
    caFiles: [],
    companions: {},
  };
  const overriding = (await host.routing?.())?.overriddenIn?.(route, workspace.project);
  if (!overriding) return;
  throw new ToolkitError(
    `For the task "${task.name}", ${overriding.replace(workspace.project, task.repo)} sets a base URL.`,
    {
      next: "Remove it in the task's setup, and name that base URL in your own settings if you want it.",
    },
  );
}

/** One run. `onSpending` is called just before the host starts. */
export async function runTask(
  plan: BenchPlan,
  { task, arm }: Slot,
  users: Env,
  runner: Runner,
  onSpending: () => void,
): Promise<Measured> {
  const { file, headless, baseUrl } = plan;
  const { workspace } = runner;
  const { home, project } = workspace;
  const source = plan.sources.get(task) as TaskSource;
  const copy = await copyFor(task, source, runner);
  const job: HeadlessJob = { home, project, baseUrl, model: file.model, limitUsd: file.max_run_usd };
  for (const [path, content] of Object.entries(headless.files(job))) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  // The copy's settings and rules hold as far as the user has trusted them in the original.
  if (arm.packs.length > 0) saveTrust(workspace.dataDir, project, trustIn(Home.locate(), source.path));
  const obstacle = await installPacks(arm, file.host, runner);
  if (obstacle)
    return { outcome: 'inert', detail: obstacle, costUsd: 0, coldCostUsd: 0, chargedUsd: 0, turns: 0, expands: 0 };

  onSpending();
  const { reading, limit, wasCut, error } = await runAgent(plan, job, task.prompt, users, runner);
  const { dearestUsd, ...counts } = reading;
  const measured = {
    ...counts,
    limit,
    chargedUsd: counts.costUsd + (wasCut ? dearestUsd : 0),
    expands: expandsIn(workspace),
  };
  const unknownCost = {
    ...measured,
    outcome: 'aborted',
    chargedUsd: Math.max(measured.chargedUsd, job.limitUsd),
  } as const;
  if (counts.unpriced)
    return { ...unknownCost, limit: undefined, detail: `the model "${counts.unpriced}" has no known price` };
  if (error)
    return { ...measured, outcome: counts.costUsd > 0 ? 'error' : 'aborted', detail: `the host failed: ${error}` };
  if (counts.costUsd === 0) return { ...unknownCost, detail: "the host's transcripts show no billed request" };

  const inert = await whyInert(workspace, arm);
  if (inert) return { ...measured, outcome: 'inert', detail: inert };
  const checked = await copy.check();
  return checked.failed
    ? { ...measured, outcome: 'failed', detail: `the check ${endOf(checked)}` }
    : { ...measured, outcome: 'passed' };
}
