import { lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ToolkitError } from '../../core/errors.ts';
import { isolated, type Network, TOOL_PATH } from './isolator.ts';
import { type Job, STEPS_FILE, type Step } from './job.ts';
import { readTrace, type TraceEvent } from './trace.ts';

export type Plan = Omit<Job, 'network' | 'folder' | 'world'>;

export interface TracedStep extends Step {
  /** Whether the trace shows it starting. One that does not proves nothing about silence. */
  traced: boolean;
  contacts: string[];
}

export interface Session {
  network?: Network;
  steps: TracedStep[];
}

/** The trace also lists attempts that failed, and files that were deleted again. */
function remainsOutside({ at, what }: TraceEvent, work: string): boolean {
  if (what.startsWith(`${work}/`) || /^\/(?:dev|proc|sys)\//.test(what)) return false;
  try {
    const stat = lstatSync(what);
    // The file system's clock is coarser than strace's.
    return (stat.isDirectory() ? stat.birthtimeMs : stat.ctimeMs) > at - 50;
  } catch {
    return false;
  }
}

/** What a daemon does later counts towards the step that is running then. */
function attribute(steps: readonly Step[], events: readonly TraceEvent[], work: string): TracedStep[] {
  return steps.map((step, position) => {
    const end = steps[position + 1]?.startedAt ?? Number.POSITIVE_INFINITY;
    const of = (kind: TraceEvent['kind']): TraceEvent[] =>
      events.filter((event) => event.kind === kind && event.at >= step.startedAt && event.at < end);
    const outside = of('write').filter((event) => remainsOutside(event, work));
    return {
      ...step,
      traced: of('start').length > 0,
      contacts: of('contact').map(({ what }) => what),
      strays: [...step.strays, ...outside.map(({ what }) => `wrote ${what}`)],
    };
  });
}

/** Runs one session in a folder below `work`: in the isolator, unless `network` is absent. */
export async function runSession(plan: Plan, work: string, network?: Network): Promise<Session> {
  const [world, trace] = [join(work, 'world'), join(work, `${network}.trace`)];
  const folder = network ? join(work, network) : world;
  for (const dir of [folder, world]) mkdirSync(dir, { recursive: true });
  const job: Job = { ...plan, network, folder, world };
  const args = [join(import.meta.dirname, 'main.ts'), JSON.stringify(job)];
  const [program, words] = network ? isolated(trace, [process.execPath, ...args]) : [process.execPath, args];
  const env = { PATH: TOOL_PATH, HOME: world, TMPDIR: world, SystemRoot: process.env.SystemRoot };
  try {
    const result = await execa(program, words, { env, extendEnv: false, reject: false });
    if (result.failed) throw new ToolkitError(`the session broke off: ${result.stderr || result.shortMessage}`);
    const steps = JSON.parse(readFileSync(join(folder, STEPS_FILE), 'utf8')) as Step[];
    return { network, steps: attribute(steps, network ? await readTrace(trace) : [], work) };
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A step as a user would type it. */
export function titleOf({ args }: Step): string {
  return `"${['toolkit', ...args].join(' ')}"`;
}
