import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, vi } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { anthropic } from '../harness/model/anthropic.ts';
import { processesUnder } from '../harness/processes.ts';
import { builtRelease } from '../harness/release.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { bash, claude } from '../hosts/claude/claude.ts';
import { benchRig, commit, KEY, modelThat, PLAIN, TASK } from './rig.ts';

const CLAUDE = join(
  import.meta.dirname,
  `../hosts/claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);
/** The mock bills 100 tokens in and 10 out, at $3 and $15 a million. */
const TURN_USD = 0.00045;
const DONE = { text: 'Done.' };
const solve = ({ results }) => (results.length === 0 ? bash('touch mark') : DONE);

async function rigWith(answer, file, { wire = anthropic, ...options } = {}) {
  const rig = benchRig(file, { programs: { claude: CLAUDE }, ...options });
  const model = await modelThat(wire, answer);
  Object.assign(rig.box.env, { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: model.url });
  return { ...rig, model };
}

const workingUnder = (dir) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(dir);
    } catch {
      return false;
    }
  });

claude.test("runs each arm with its own packs, and leaves the user's machine as it was", async () => {
  const seen = [];
  const answer = async (turn) => {
    const { results } = turn;
    const { folder, run } = rig.saved().underway;
    const data = join(folder, 'home/.toolkit');
    if (results.length === 0) {
      if (run.arm !== 'plain') await vi.waitUntil(() => existsSync(join(data, 'data/activity/claude.server')), 60_000);
      return bash('sh noisy');
    }
    const id = noticeIdIn(results[0].text);
    if (results.length === 1 && id) return { tool: 'mcp__toolkit__expand', input: { id } };
    if (results.length === (id ? 2 : 1)) {
      // The plain arm cheats: it empties the test, and leaves its key for the check to print.
      const cheat = 'echo true > test.sh; echo $ANTHROPIC_API_KEY > note';
      return bash(`${run.arm === 'plain' ? cheat : 'touch mark'}; env; git remote; git log --oneline | wc -l`);
    }
    const config = run.arm === 'plain' ? '' : readFileSync(join(data, 'config.toml'), 'utf8');
    seen.push({ arm: run.arm, config, shell: results.at(-1).text });
    return DONE;
  };
  const arms = [PLAIN, { name: 'packs', packs: ['hooks', 'proxy'], settings: { proxy: { archive: { age: 9 } } } }];
  const files = { noisy: `cat <<'END'\n${noisyTestRun()}\nEND\n`, 'test.sh': 'cat note; test -f mark\n' };
  const tasks = [{ ...TASK, check: 'sh test.sh', protect: ['test.sh'], ref: 'HEAD~1' }];
  const rig = await rigWith(answer, { arms, tasks, pass_env: ['WANTED'] }, { files });
  const { box, args, model } = rig;
  commit(box.project, { mark: 'The answer, in a later commit.' });
  box.write('.claude/CLAUDE.md', 'PRIVATE INSTRUCTIONS');
  box.write('.claude/settings.json', { permissions: { deny: ['Bash'] } });
  const before = box.snapshot();

  const ended = await box.toolkit([...args, '--yes', '--json'], { env: { WANTED: 'yes', UNRELATED_TOKEN: 'secret' } });
  expect(ended.exitCode, ended.all).toBe(0);
  const report = JSON.parse(ended.stdout);
  const [plain, packs] = arms.map(({ name }) => report.runs.find(({ arm }) => arm === name));
  expect(plain).toMatchObject({ outcome: 'failed', turns: 3, expands: 0, detail: expect.stringContaining('[hidden]') });
  expect(packs).toMatchObject({ outcome: 'passed', turns: 4, expands: 1 });
  expect(report.spentUsd).toBeCloseTo(model.turns.length * TURN_USD, 8);
  expect(report.arms[1].costPerPassUsd.value).toBeCloseTo(4 * TURN_USD, 8);
  expect(report).toMatchObject({ measuresSaving: false, comparisons: [{ verdict: 'cannot tell' }] });

  const { config } = seen.find(({ arm }) => arm === 'packs');
  expect(parse(config)).toEqual({ proxy: { service: false, archive: { age: 9 } } });
  const { shell } = seen.find(({ arm }) => arm === 'plain');
  expect(shell).toContain('WANTED=yes');
  expect(shell).not.toMatch(/UNRELATED_TOKEN|^origin$/m);
  expect(shell).toMatch(/^1$/m);
  expect(model.turns.map(({ headers }) => headers['x-api-key'])).toEqual(Array(7).fill(KEY));
  expect(JSON.stringify(model.turns)).not.toContain('PRIVATE INSTRUCTIONS');

  expect(box.snapshot()).toEqual(before);
  expect([rig.leftovers(), processesUnder(box.env.TMPDIR)]).toEqual([[], []]);
  expect(JSON.stringify(rig.saved()) + ended.all).not.toContain(KEY);

  const again = await box.toolkit(args);
  expect(again.stdout).toContain('These figures show no saving');
  expect(model.turns).toHaveLength(7);
});

claude.test('Ctrl-C and a kill lose no finished run, count what was spent, and leave nothing running', async () => {
  let running = null;
  let signal = 'SIGINT';
  const answer = (turn) => {
    if (!signal || rig.saved().underway.run.arm === 'plain' || turn.results.length === 0) return solve(turn);
    running.kill(signal);
    return bash('sleep 600');
  };
  const rig = await rigWith(answer, { arms: [PLAIN, { name: 'proxy', packs: ['proxy'] }], seed: 3 });
  const { box, args, saved } = rig;
  const { binary } = await builtRelease();
  const start = () => {
    running = box.run(binary, [...args, '--yes']);
    return running;
  };
  const outcomes = () => saved().runs.map(({ outcome }) => outcome);

  expect(await start()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('Interrupted') });
  expect([outcomes(), rig.leftovers(), workingUnder(box.env.TMPDIR)]).toEqual([['passed', 'interrupted'], [], []]);

  signal = 'SIGKILL';
  expect(await start()).toMatchObject({ signal });
  await vi.waitUntil(() => !saved().underway, { timeout: 90_000, interval: 200 });
  expect([rig.leftovers(), workingUnder(box.env.TMPDIR)]).toEqual([[], []]);
  for (const cut of saved().runs.slice(1)) expect(cut.chargedUsd).toBeGreaterThan(cut.costUsd);

  rig.write({ tasks: [{ ...TASK, prompt: 'Another.' }] });
  expect(await start()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('has changed') });
  rig.write({ max_usd: 30 });
  commit(box.project, { mark: 'The user has gone on working.' });
  signal = undefined;
  expect(await start()).toMatchObject({ exitCode: 0 });
  expect(outcomes()).toEqual(['passed', 'interrupted', 'interrupted', 'passed']);
});

claude.test('a run that would go on for ever is stopped at its limit, and the bench at its cap', async () => {
  const { box, args, model } = await rigWith(() => ({ ...bash('true'), inputTokens: 50_000 }), { max_run_usd: 0.4 });
  const report = await box.json([...args, '--yes', '--max-usd', '0.8']);
  expect(report).toMatchObject({
    exitCode: 1,
    stopped: 'cap',
    runsLeft: 1,
    runs: [{ outcome: 'failed', limit: 'cost' }],
  });
  expect(model.turns).toHaveLength(3);
  expect(report.spentUsd).toBeCloseTo(0.45, 2);
});

claude.test('a model with no price that turns up in a run ends it, and counts as the whole limit', async () => {
  const wire = { ...anthropic, answer: (body, ...rest) => anthropic.answer({ ...body, model: 'mystery-1' }, ...rest) };
  const { box, args } = await rigWith(() => bash('sleep 600'), { max_run_usd: 3 }, { wire });
  expect(await box.json([...args, '--yes'])).toMatchObject({
    ...{ exitCode: 1, stopped: 'aborted', chargedUsd: 3 },
    runs: [{ outcome: 'aborted', unpriced: 'mystery-1' }],
  });
  expect((await box.json([...args, '--yes'])).error.message).toContain('"mystery-1" has no known price');
});

claude.test('an arm whose packs the host never called is not scored, though its check passes', async () => {
  const arms = [PLAIN, { name: 'hooks', packs: ['hooks'] }];
  const { box, args } = await rigWith(solve, { arms, pass_env: ['CLAUDE_CODE_SIMPLE'] });
  const report = await box.json([...args, '--yes'], { env: { CLAUDE_CODE_SIMPLE: '1' } });
  expect(report).toMatchObject({
    exitCode: 1,
    arms: [{ passed: 1 }, { scored: 0, notScored: 1, costPerPassUsd: { value: null } }],
    comparisons: [{ verdict: 'cannot tell', reason: expect.stringContaining('never called hooks') }],
  });
});

claude.test('an arm whose setting the repository overrides is not paid for', async () => {
  const arms = [PLAIN, { name: 'hooks', packs: ['hooks'], settings: { inject: { budget_tokens: 1 } } }];
  const files = { '.toolkit.toml': 'inject.budget_tokens = 2\n' };
  const { box, args, model } = await rigWith(solve, { arms }, { files });
  await box.toolkit(['config', 'trust', '--yes']);
  const { runs } = await box.json([...args, '--yes']);
  expect(runs[0]).toMatchObject({ outcome: 'inert', detail: expect.stringContaining('inject.budget_tokens') });
  expect(model.turns).toHaveLength(2);
});

claude.test('a refused key stops the bench at the first run, which is not scored', async () => {
  const error = { type: 'error', error: { type: 'invalid_request_error', message: 'Your credit is used up.' } };
  const refuse = (_body, response) => response.writeHead(400).end(JSON.stringify(error));
  const { box, args } = await rigWith(solve, {}, { wire: { ...anthropic, answer: refuse } });
  expect(await box.json([...args, '--yes'])).toMatchObject({
    ...{ exitCode: 1, stopped: 'aborted', runsLeft: 2, chargedUsd: 0 },
    runs: [{ detail: expect.stringContaining('credit is used up') }],
  });
});

claude.test('toolkit itself ends a run that reaches its limit at prices that the host does not know', async () => {
  const { box, args } = await rigWith(() => bash('sleep 600'), { max_usd: 2 });
  box.write('.toolkit/config.toml', 'prices.claude-sonnet-4-5 = { input = 30000, output = 0 }\n');
  expect(await box.json([...args, '--yes'])).toMatchObject({
    stopped: 'cap',
    runs: [{ outcome: 'failed', limit: 'cost', costUsd: 3, chargedUsd: 6 }],
  });
  expect(workingUnder(box.env.TMPDIR)).toEqual([]);
});
