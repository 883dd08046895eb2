// `npm run hosts:newest`: moves the pins of the hosts that the tests run to their newest versions.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ToolkitError } from '../core/errors.ts';
import { npm } from './npm.ts';
import { ROOT } from './project.ts';
import { runScript } from './script.ts';

const HOSTS = join(ROOT, 'tests', 'hosts');

function pinsIn(dir: string): Record<string, string> {
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
  return { ...dependencies, ...optionalDependencies };
}

await runScript(async () => {
  for (const dir of readdirSync(HOSTS).map((name) => join(HOSTS, name))) {
    if (!existsSync(join(dir, 'package-lock.json'))) continue;
    const before = pinsIn(dir);
    const flags = ['--package-lock-only', '--save-exact', '--omit-lockfile-registry-resolved', '--ignore-scripts'];
    const newest = Object.keys(before).map((name) => `${name}@latest`);
    const { problem } = await npm(['install', '--prefix', dir, '--no-audit', ...flags, ...newest], dir);
    if (problem) throw new ToolkitError(`The pins in ${dir} could not be moved: ${problem}`);
    for (const [name, version] of Object.entries(pinsIn(dir)))
      console.log(`${name} ${version}${version === before[name] ? '' : ` (was ${before[name]})`}`);
  }
});
