// The npm scripts start here, on any Node from 20 up and with nothing installed:
// install what the lockfile names, build, then run the given script on the pinned Node.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fail, failToStart, handOver, requirePinnedNode } from '../bin/hand-over.js';
import { completeNode, takeBackFolder } from './global-git-install.js';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const receipt = join(root, 'node_modules', '.installed-lockfile');
const lockfile = createHash('sha256')
  .update(readFileSync(join(root, 'package-lock.json')))
  .digest('hex');
const [script, ...args] = process.argv.slice(2);

// These are meant for the npm command that started us, such as a global install from git, and not for ours.
const OUTER_SETTING = /^npm_config_(?:global|global_prefix|local_prefix|prefix|location|force|dry_run|omit|save)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTER_SETTING.test(name)));

/** Output goes to stderr, since stdout may be a command's JSON. @param {string} program @param {string[]} words */
function run(program, words) {
  const { status, error } = spawnSync(program, words, { cwd: root, env, stdio: ['ignore', 2, 2] });
  if (error) failToStart(program, error);
  if (status !== 0) fail(`"${words.join(' ')}" failed. The cause is printed above.`);
}

takeBackFolder(root);
// npm runs `prepare` after an install of its own, and also before packing a checkout that has had none.
const installedByNpm = script === '--installed' && existsSync(join(root, 'node_modules', 'esbuild'));
if (!installedByNpm && !(existsSync(receipt) && readFileSync(receipt, 'utf8') === lockfile)) {
  console.error('Installing dependencies ...');
  const npm = process.env.npm_execpath ?? fail('Run this through npm, as in "npm start".');
  run(process.execPath, [
    npm,
    'ci',
    '--ignore-scripts',
    '--include=dev',
    '--include=optional',
    '--no-audit',
    '--loglevel=error',
  ]);
}
// npm says nothing when an optional download fails, so the install counts as done only once Node is there.
const node = requirePinnedNode();
completeNode(node);
writeFileSync(receipt, lockfile);
const onlyBuilds = !script || script === '--installed';
run(node, [join(root, 'build', 'main.ts'), ...(onlyBuilds ? ['--library'] : [])]);

if (!onlyBuilds) {
  // npm moved to the checkout, but paths in the arguments are meant from where the user is.
  process.chdir(process.env.INIT_CWD ?? root);
  handOver([join(root, script), ...args]);
}
