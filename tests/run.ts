// `npm test`, or `npm test -- FILE...` for some of it. Other arguments go to vitest, or after a .bats file to bats.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../build/project.ts';
import { installOnDemand } from './harness/on-demand.ts';
import { runSealed } from './harness/sealed.ts';

const args = process.argv.slice(2);
const onlyBats = args.some((arg) => /\.bats$|tests\/bats\/?$/.test(arg));
const chosenText = args
  .map((arg) => (statSync(arg, { throwIfNoEntry: false })?.isFile() ? arg + readFileSync(arg) : arg))
  .join();
const hostsDir = join(ROOT, 'tests', 'hosts');
const hosts = readdirSync(hostsDir)
  .filter((name) => args.length === 0 || chosenText.includes(`hosts/${name}`))
  .map((name) => join(hostsDir, name))
  .filter((dir) => existsSync(join(dir, 'package-lock.json')));
await Promise.all(hosts.map(installOnDemand));

const BATS = 'node_modules/bats/bin/bats';

/** One bats process per file and core: its own `--jobs` needs GNU parallel. */
async function runAllBats() {
  const files = readdirSync(join(ROOT, 'tests/bats')).filter((name) => name.endsWith('.bats'));
  const lane = async () => {
    for (let file = files.shift(); file; file = files.shift()) {
      passed.push(await runSealed(BATS, ['--print-output-on-failure', `tests/bats/${file}`], { buffered: true }));
    }
  };
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, lane));
}

const passed = [];
// To bats, `-t` means TAP.
const batsArgs = args.map((arg) => (arg === '-t' ? '--filter' : arg));
if (onlyBats) passed.push(await runSealed(BATS, batsArgs));
else passed.push(await runSealed(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...args]));
if (args.length === 0 && process.platform === 'win32') console.log('Skipped the bats tests: they need a POSIX shell.');
else if (args.length === 0) await runAllBats();
process.exitCode = passed.every(Boolean) ? 0 : 1;
