// `npm run test:packaged`: installs the committed project in each way that users can, outside the checkout,
// and runs the main job from each, and the library's examples from the tarball.
// The installs use the registry; the job runs sealed.
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { ROOT } from '../../build/project.ts';
import { installOnDemand } from '../harness/on-demand.ts';
import { runSealed } from '../harness/sealed.ts';

const work = mkdtempSync(join(tmpdir(), 'toolkit-packaged-'));
const home = join(work, 'home');
mkdirSync(home);

// The user's own Node and npm, with their way to the registry and nothing else of theirs.
const userNode = process.env.npm_node_execpath;
const carried = Object.entries(process.env).filter(([name]) =>
  /^(?:npm_config_(?:cache|userconfig)|NODE_EXTRA_CA_CERTS|(?:https?|no)_proxy)$/i.test(name),
);
const path = process.env.PATH.split(delimiter).filter((dir) => !dir.includes('node_modules'));
const env = { ...Object.fromEntries(carried), HOME: home, PATH: [dirname(userNode), ...path].join(delimiter) };
const npm = (args, cwd = work) =>
  execa('npm', ['--loglevel=error', ...args], { cwd, env, extendEnv: false, stderr: 'inherit' });

try {
  const checkout = join(work, 'checkout');
  await execa('git', ['clone', '--quiet', ROOT, checkout]);
  await npm(['start', '--', '--version'], checkout);
  const tarball = join(work, (await npm(['pack', '--pack-destination', work], checkout)).stdout.split('\n').at(-1));
  await npm(['install', '--global', '--prefix', join(work, 'tarball'), tarball]);
  await npm(['install', '--global', '--prefix', join(work, 'no-scripts'), '--ignore-scripts', tarball]);
  await npm(['install', '--global', '--prefix', join(work, 'git'), `git+${pathToFileURL(checkout)}`]);
  const consumer = join(work, 'consumer');
  const sdk = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).devDependencies['@anthropic-ai/sdk'];
  await npm(['install', '--prefix', consumer, '--omit=optional', tarball, `@anthropic-ai/sdk@${sdk}`]);

  await installOnDemand(join(ROOT, 'tests/hosts/claude'));
  process.env.TEST_PACKAGED = JSON.stringify({ work, path: env.PATH, userNode });
  const passed = await runSealed(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
  process.exitCode = passed ? 0 : 1;
} finally {
  rmSync(work, { recursive: true, force: true });
}
