// `npm run bench -- repo HONO [OTHER...]`: `repo context` beside repomix on a checkout of honojs/hono, and line counts
// beside Debian's cloc on it and on any other folders. Linux, with GNU time.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { Sandbox } from '../../tests/harness/sandbox.ts';
import { median, report } from '../figures.ts';
import { measured, usageOf } from '../usage.ts';
import { compareLines } from './lines.ts';

const RUNS = 5;
const PEER = join(import.meta.dirname, 'node_modules/repomix/bin/repomix.cjs');

const [hono, ...others] = process.argv.slice(2).map((path) => resolve(path));
if (!hono) throw new Error('Usage: npm run bench -- repo PATH_OF_HONO [OTHER_FOLDER...]');
const box = Sandbox.create({ keep: true });
const env = { PATH: process.env.PATH };
const root = join(box.root, 'hono');
await execa('git', ['clone', '--quiet', '--shared', hono, root]);
await box.install('graph', '--host', 'none');

// With its defaults repomix does the same job: it obeys ignore files, checks for secrets, counts o200k_base tokens and
// orders files by git history. It uses the network only for --remote. Both write a file, outside the repository.
const [payload, packed] = ['payload.txt', 'packed.xml'].map((name) => join(box.root, name));
const context = (budget, ...more) => ['repo', 'context', '--root', root, '--budget', String(budget), ...more];
const [ours, theirs] = [[], []];
for (let run = 0; run < RUNS; run++) {
  theirs.push(await usageOf(box, process.execPath, [PEER, root, '--output', packed], env));
  ours.push(await usageOf(box, box.launcher, context(10_000_000, '--out', payload), env));
}
const { output: whole } = await measured(box, box.launcher, context(10_000_000, '--json'), env);
if (whole.share.signatures > 0 || whole.excluded.some(({ reason }) => reason.includes('budget')))
  throw new Error('The budget did not hold everything.');

const middle = (runs, key) => median(runs.map((run) => run[key]));
report('repomix: files', readFileSync(packed, 'utf8').match(/^<file path=/gm).length, '');
report('repomix: CPU', middle(theirs, 'cpu'), 's');
report('repomix: peak memory', middle(theirs, 'megabytes'), 'MB');
report('context: files', readFileSync(payload, 'utf8').match(/^=== file: /gm).length, '');
report('context: CPU', middle(ours, 'cpu'), 's');
report('context: peak memory', middle(ours, 'megabytes'), 'MB');
report("context: share of repomix's CPU", middle(ours, 'cpu') / middle(theirs, 'cpu'), 'x', { atMost: 0.5 });
report("context: share of repomix's memory", middle(ours, 'megabytes') / middle(theirs, 'megabytes'), 'x', {
  atMost: 0.99,
});

const OTHER_COMMANDS = {
  export: [],
  analyze: [],
  handoff: ['--budget', '100000', '--out', join(box.root, 'handoff')],
  cockpit: ['--base', 'HEAD~20'],
};
for (const [name, args] of Object.entries(OTHER_COMMANDS))
  report(`${name}: CPU`, (await usageOf(box, box.launcher, ['repo', name, '--root', root, ...args], env)).cpu, 's');

for (const folder of [root, ...others]) await compareLines(box, folder, env);
box.dispose();
