// `closed-loop DIR...`: what packs save when the real Claude Code has recorded conversations with a mock that bills them.
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { BARE, runArm } from './arm.ts';
import { faketimeLibrary } from './clock.ts';
import { reportOn } from './report.ts';
import { HALVES, sampleOf } from './sample.ts';

const USAGE = `Usage: npm run bench -- closed-loop DIR... [options]
  --arm PARTS    Packs and host settings, such as hooks,proxy or autoCompactWindow=200000. Repeat it for more arms.
  --model MODEL  In place of the host's default
  --half HALF    Which of the conversations, ranked by length: ${HALVES.join(', ')}
  --keep FILE    Keeps the bills as JSON. What the file has already is not run again.
  --jobs N       Runs at once`;

const { values, positionals: dirs } = parseArgs({
  allowPositionals: true,
  options: {
    arm: { type: 'string', multiple: true, default: ['hooks,compact', 'autoCompactWindow=200000'] },
    model: { type: 'string' },
    half: { type: 'string', default: HALVES[0] },
    keep: { type: 'string' },
    jobs: { type: 'string', default: String(availableParallelism()) },
  },
});
const { model, half, keep } = values;
if (dirs.length === 0 || !HALVES.includes(half)) throw new Error(USAGE);
if (!faketimeLibrary()) throw new Error('The closed loop needs Linux and libfaketime.');

const sample = await sampleOf(dirs, half, mkdtempSync(join(tmpdir(), 'sample-')));
const sets = dirs.map((dir, at) => ({ dir, conversations: sample.filter(({ set }) => set === at), bills: {} }));
const empty = sets.find(({ conversations }) => conversations.length === 0);
if (empty) throw new Error(`${empty.dir} has no Claude Code transcript of Opus 4.7 or later.`);

const readKept = () => (keep && existsSync(keep) ? JSON.parse(readFileSync(keep, 'utf8')) : {});
const arms = [...new Set([BARE, ...values.arm])];
const runs = arms.flatMap((arm) => sets.map((set) => ({ arm, set })));
await pLimit(Number(values.jobs)).map(runs, async ({ arm, set }) => {
  const key = [arm, model ?? 'default', half, resolve(set.dir), ...dirs.map((dir) => resolve(dir))].join(' ');
  const progress = ({ name, requests, costUsd }) =>
    console.error(`${arm}: ${name}, ${requests} requests, $${costUsd.toFixed(2)}`);
  set.bills[arm] = readKept()[key] ?? (await runArm(arm, set.conversations, { model, progress }));
  if (keep) writeFileSync(keep, JSON.stringify({ ...readKept(), [key]: set.bills[arm] }, null, 1));
});
await reportOn(sets, arms, model);
