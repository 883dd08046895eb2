// Plays made-up conversations through tests/hosts/claude, as `npm run bench -- closed-loop` plays recorded ones.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runArm } from '../../bench/closed-loop/arm.ts';
import { faketimeLibrary } from '../../bench/closed-loop/clock.ts';
import { replayed } from '../../bench/closed-loop/replayed.ts';
import { sampleOf } from '../../bench/closed-loop/sample.ts';
import { hosts } from '../../hosts/registry.ts';
import { testNeeding } from '../harness/needs.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { claude as host } from '../hosts/claude/claude.ts';
import { claude, scratchFolder } from '../measure/transcripts.ts';

const test = testNeeding(host.unmet, !faketimeLibrary() && 'needs libfaketime');
const HOUR = 3600;

/** A transcript that is billed as the loop bills. A step with no `command` ends a task, and a prompt starts the next. */
function transcript(steps) {
  const rows = [];
  let [at, cached, context] = [0, 0, 28_000];
  for (const [n, { command, output = '', thinking = 50, idle = 10 }] of steps.entries()) {
    at += idle;
    if (!steps[n - 1]?.command) rows.push(claude.user(`Task ${n}`, { at }));
    const read = idle > HOUR ? 0 : cached;
    const content = [command ? claude.use(`t${n}`, 'Bash', { command }) : { type: 'text', text: 'Done.' }];
    const model = 'claude-opus-4-7';
    rows.push(claude.reply(`m${n}`, { at, model, read, hour: context - read, output: thinking, content }));
    if (command) rows.push(claude.result(`t${n}`, output, { at }));
    cached = context;
    context += thinking + Math.round(output.length / 2.2);
  }
  return rows;
}

async function sampled(steps, folder = scratchFolder()) {
  folder.write('recorded/one.jsonl', transcript(steps));
  return sampleOf([join(folder.root, 'recorded')], 'first', join(folder.root, 'sample'));
}

const billOf = async (arm, sample) => (await runArm(arm, sample, {}))[0];

test('the packs save on noisy output, replay agrees, and no recorded command is run', async () => {
  const folder = scratchFolder();
  const trace = join(folder.root, 'it-ran');
  const runs = [1, 2, 3, 4, 5, 6].map((n) => ({
    command: `touch ${trace} && npm test ${n}`,
    output: `${noisyTestRun()}\n${n}`,
  }));
  const sample = await sampled([...runs, {}, { command: 'ls', output: 'a' }, {}], folder);
  const [bare, packs] = [await billOf('bare', sample), await billOf('hooks,proxy', sample)];

  expect([bare, packs]).toMatchObject([0, 1].map(() => ({ requests: 9, summaries: 0, rereads: 0 })));
  const saved = 1 - packs.costUsd / bare.costUsd;
  expect(saved).toBeGreaterThan(0.2);
  expect(Math.abs((await replayed([sample[0].file], ['hooks', 'proxy'])).saved.net.costShare - saved)).toBeLessThan(
    0.03,
  );
  expect(existsSync(trace)).toBe(false);
});

test('a pause of over an hour costs the cache', async () => {
  const after = async (idle) => billOf('bare', await sampled([{}, { idle }]));
  const [warm, cold] = [await after(HOUR - 60), await after(HOUR + 60)];
  // The whole context is written again at $8 a million, in place of a read at 20 cents.
  expect(cold.costUsd - warm.costUsd).toBeCloseTo((warm.peakTokens * 7.8) / 1e6, 2);
});

test('the host compacts where replay takes it to, and the agent then reads again what it quotes', async () => {
  const thoughts = Array.from({ length: 38 }, (_, n) => ({ command: `ls ${n}`, output: 'a', thinking: 10_000 }));
  const steps = [{ command: 'ls', output: 'rare_name' }, ...thoughts, { command: 'open rare_name', output: 'b' }, {}];
  const bill = await billOf('bare', await sampled(steps));
  expect(bill).toMatchObject({ requests: steps.length + 2, summaries: 1, rereads: 1 });
  expect(Math.abs(bill.peakTokens - hosts.claude.compactsAt(hosts.claude.defaultModel))).toBeLessThan(11_000);
});
