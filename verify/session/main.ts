// One session of a user, inside the isolator: install, run every command, remove. It records and does not judge.
import { readFileSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { messageOf } from '../../core/errors.ts';
import { validateJson } from '../../core/text/validate.ts';
import { furnish } from './isolator.ts';
import { type Job, STEPS_FILE, type Step } from './job.ts';
import { isEmulated, prepareRunner } from './runner.ts';
import { INPUT } from './samples.ts';
import { CommandListSchema, surfaceOf } from './surface.ts';
import { World } from './world.ts';

/** Only there to end a hang, or an example that watches for ever. */
const TIMEOUT_MS = { surface: 180_000, other: 300_000 };

// Signals do not get past strace, so the end of stdin tells that verify was stopped.
process.stdin.on('end', () => process.exit(1)).resume();

const job = JSON.parse(process.argv[2] ?? '') as Job;
if (job.network) await furnish(job.network, job.folder, job.world);
const runner = await prepareRunner(job.runner, job.world);
const world = new World(job.world, runner);
const steps: Step[] = [];
const input = join(job.world, 'stdin');
writeFileSync(input, INPUT);

async function run(role: Step['role'], args: string[], command?: string): Promise<Step> {
  // Files, because wine cannot use a Unix pipe, and because a daemon would keep one open.
  const [out, err] = ['out', 'err'].map((name) => join(job.world, `${steps.length}.${name}`)) as [string, string];
  const files = await Promise.all([open(input), open(out, 'w'), open(err, 'w')]);
  const [file = '', ...words] = [...runner.prefix, job.binary, ...args];
  const startedAt = Date.now();
  const result = await execa(file, words, {
    cwd: world.project,
    env: world.env,
    extendEnv: false,
    // execa's types know only the first nine descriptors.
    stdio: files.map(({ fd }) => fd) as [0, 1, 2],
    timeout: TIMEOUT_MS[role === 'surface' ? role : 'other'] * (isEmulated(job.runner) ? 3 : 1),
    reject: false,
  });
  await Promise.all(files.map((handle) => handle.close()));
  const ending = result.timedOut ? 'a timeout' : (result.exitCode ?? result.signal ?? result.code ?? 'an error');
  const [stdout, stderr] = [readFileSync(out, 'utf8'), readFileSync(err, 'utf8')];
  const strays = world.newStrays({ args, output: stdout + stderr, mayWrite: role === 'surface' });
  const step = { role, command, args, startedAt, ending, stdout, stderr, strays };
  steps.push(step);
  return step;
}

async function runSurface(): Promise<void> {
  const { stdout } = await run('list-commands', ['--list-commands']);
  const { commands } = validateJson(CommandListSchema, stdout, 'The list of commands');
  const program = [job.binary, '--self-check'];
  const setting = { release: job.release, home: runner.home, program, oneEach: isEmulated(job.runner) };
  const installed = world.packCount;
  for (const { command, args, changes } of surfaceOf(commands, setting)) {
    const restore = changes ? world.checkpoint() : undefined;
    await run('surface', args, command);
    if (world.packCount < installed) restore?.();
  }
}

async function session(): Promise<void> {
  if ((await run('self-check', ['--self-check'])).ending !== 0) return;
  const source = ['--from', job.release, ...(job.trust ? ['--trust', job.trust] : [])];
  const install = (hosts: string): Promise<Step> =>
    run('install', ['plugin', 'install', ...job.packs, ...source, '--host', hosts, '--yes', '--json']);
  // Many commands probe every wired host, so the other hosts are added after them. An emulator is too slow
  // for that, and wine lacks the PowerShell through which some hosts start hooks.
  const emulated = isEmulated(job.runner);
  if (job.surface || emulated) await install(job.firstHosts);
  if (job.surface) await runSurface();
  if (!emulated) await install('all');
  for (const pack of job.packs) await run('remove', ['plugin', 'remove', pack, '--yes']);
  await run('list', ['plugin', 'list', '--json']);
  await run('purge', ['plugin', 'remove', '--all', '--purge', '--yes']);
}

try {
  await session();
  writeFileSync(join(job.world, STEPS_FILE), JSON.stringify(steps));
  process.exit(0);
} catch (error) {
  console.error(`${messageOf(error)} (after "${steps.at(-1)?.args.join(' ')}")`);
  process.exit(1);
}
