// Runs a program under GNU time, since wall time on a shared machine says little.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The program's output, with the CPU seconds, wall seconds and peak megabytes that it took. */
export async function usageOf(box, file, args, env) {
  const log = join(box.root, 'time.txt');
  const run = await box.run('/usr/bin/time', ['-o', log, '-f', '%U %S %e %M', file, ...args], { env, all: false });
  if (run.failed) throw new Error(`${file} failed:\n${run.stderr || run.message}`);
  const [user, system, wall, kilobytes] = readFileSync(log, 'utf8').trim().split(' ').map(Number);
  return { stdout: run.stdout, cpu: user + system, wall, megabytes: (kilobytes * 1024) / 1e6 };
}

/** The same, for a program that prints JSON. */
export async function measured(box, file, args, env) {
  const { stdout, ...usage } = await usageOf(box, file, args, env);
  return { output: JSON.parse(stdout), ...usage };
}
