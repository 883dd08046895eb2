// `npm test`, or `npm test -- FILE...` for some of it. Other arguments go to vitest, or after a .bats file to bats.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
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

const passed = [];
if (!onlyBats) passed.push(await runSealed(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...args]));
if (onlyBats || args.length === 0) {
  if (process.platform === 'win32') console.log('Skipped the bats tests: they need a POSIX shell.');
  else passed.push(await runSealed('node_modules/bats/bin/bats', onlyBats ? args : ['tests/bats']));
}
process.exitCode = passed.every(Boolean) ? 0 : 1;
