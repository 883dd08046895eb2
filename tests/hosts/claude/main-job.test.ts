import { chmodSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, vi } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { processesUnder } from '../../harness/processes.ts';
import { noisyTestRun } from '../../harness/samples.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { bash, claude, onceConnected } from './claude.ts';

const SETTINGS = '.claude/settings.json';
const ALLOW_TESTS = { permissions: { allow: ['Bash(./run-tests)'] } };
const NOISE = noisyTestRun();
const runTests = bash('./run-tests');
const expandLast = ({ results }) => ({ tool: 'mcp__toolkit__expand', input: { id: noticeIdIn(results.at(-1).text) } });

function withTests(box, output = NOISE, exitCode = 0) {
  writeFileSync(join(box.project, 'output'), output);
  writeFileSync(join(box.project, 'run-tests'), `#!/bin/sh\ncat output\nexit ${exitCode}\n`);
  chmodSync(join(box.project, 'run-tests'), 0o755);
  return box;
}

async function installed(options) {
  const box = withTests(Sandbox.create(options));
  box.write(SETTINGS, ALLOW_TESTS);
  await box.install('hooks');
  return box;
}

claude.test('the model gets the short form, and both ways to expand give the original', async () => {
  const box = await installed({ homeName: 'Zoë Müller' });
  const { results, turns } = await claude.run(box, [onceConnected(box, runTests), expandLast]);

  const [short, expanded] = results;
  expect(short.text.length).toBeLessThan(NOISE.length / 10);
  expect(short.text).toContain('is stale');
  expect(short.text).toContain('Tests  200 passed');
  expect(expanded).toEqual({ text: NOISE, isError: false });
  expect((await box.run(box.launcher, ['expand', noticeIdIn(short.text)])).stdout).toBe(NOISE);

  const ours = turns.at(-1).body.tools.filter(({ name }) => name.includes('toolkit'));
  expect(ours.map(({ name, defer_loading }) => [name, defer_loading])).toEqual([['mcp__toolkit__expand', undefined]]);
  await vi.waitUntil(() => processesUnder(box.dataDir).length === 0, 10_000);
});

claude.test('output that the host saves to a file is shortened from the whole, and expands whole', async () => {
  const big = `${noisyTestRun(2000)}\n`;
  const box = withTests(await installed(), big);
  const { results } = await claude.run(box, [onceConnected(box, runTests), expandLast]);

  expect(results[0].text).toContain('Tests  2000 passed');
  expect(results[0].text).not.toContain('<persisted-output>');
  expect(results[1].text === big).toBe(true);
});

claude.test('files, pipes and substitutions get the native bytes', async () => {
  const box = await installed();
  box.write(SETTINGS, { ...JSON.parse(box.read(SETTINGS)), permissions: { allow: ['Bash', 'mcp__toolkit__expand'] } });
  const command =
    './run-tests > kept; ./run-tests | cmp - output && test "$(./run-tests)" = "$(cat output)" && echo same';
  const { results } = await claude.run(box, [onceConnected(box, runTests), bash(command)]);
  expect([noticeIdIn(results[0].text), results[1].text]).toEqual([expect.any(String), 'same']);
  expect(readFileSync(join(box.project, 'kept'), 'utf8')).toBe(NOISE);
});

claude.test('expand raises no prompt in plan mode', async () => {
  const box = await installed();
  const { stdout } = await box.toolkit(['filter', '--command', './run-tests'], { input: NOISE });
  const expand = { tool: 'mcp__toolkit__expand', input: { id: noticeIdIn(stdout) } };
  const { results } = await claude.run(box, [onceConnected(box, expand)], { args: ['--permission-mode', 'plan'] });
  expect(results).toEqual([{ text: NOISE, isError: false }]);
});

claude.test('off and on reach a running session', async () => {
  const box = await installed();
  const after = (command) => async () => {
    await box.toolkit([command]);
    return runTests;
  };
  const { results } = await claude.run(box, [onceConnected(box, runTests), after('off'), after('on')]);
  expect(results.map(({ text }) => noticeIdIn(text) !== undefined)).toEqual([true, false, true]);
  expect(results[1].text).toBe(NOISE);
});

claude.test('a subagent gets whole output', async () => {
  const box = await installed();
  box.write(
    '.claude/agents/runner.md',
    '---\nname: runner\ndescription: Runs tests\ntools: Bash\n---\nRun the tests.\n',
  );
  const delegate = {
    tool: 'Agent',
    input: { description: 'run', prompt: 'run', subagent_type: 'runner', run_in_background: false },
  };
  const { turns } = await claude.run(box, [onceConnected(box, delegate), runTests, { text: 'Passed.' }, runTests]);
  expect(turns[2].results).toEqual([{ text: NOISE, isError: false }]);
  expect(noticeIdIn(turns[4].results.at(-1).text)).toBeDefined();
});

claude.test('nothing is shortened while a deny rule hides expand', async () => {
  const box = await installed();
  box.editJson(SETTINGS, (settings) => Object.assign(settings.permissions, { deny: ['mcp__toolkit'] }));
  expect((await claude.run(box, [onceConnected(box, runTests)])).results[0].text).toBe(NOISE);
  expect(await box.status()).toMatchObject({
    state: 'inert',
    reason: expect.stringContaining('deny rule mcp__toolkit'),
  });
});

claude.test('a failed command still reads as failed, and an unlisted one is still refused', async () => {
  const box = withTests(await installed(), noisyTestRun(40), 3);
  const { results } = await claude.run(box, [onceConnected(box, runTests), bash('touch made-anyway')]);
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining('Exit code 3') });
  expect(results[1].isError).toBe(true);
  expect(existsSync(join(box.project, 'made-anyway'))).toBe(false);
});

claude.test('CLAUDE_CONFIG_DIR and TOOLKIT_HOME are honoured, though the host is not given the latter', async () => {
  const box = withTests(Sandbox.create());
  box.write(`work/settings.json`, ALLOW_TESTS);
  box.env.CLAUDE_CONFIG_DIR = join(box.home, 'work');
  box.dataDir = join(box.root, 'elsewhere');
  await box.toolkit(['plugin', 'install', 'hooks', '--yes'], { env: { TOOLKIT_HOME: box.dataDir } });
  const { results } = await claude.run(box, [onceConnected(box, runTests), expandLast]);
  expect(results[1].text).toBe(NOISE);
  expect(['.toolkit', '.claude', '.claude.json'].filter((name) => existsSync(join(box.home, name)))).toEqual([]);
});

claude.test('the agent works on a machine that has the config but not toolkit', async () => {
  const box = await installed();
  const other = withTests(Sandbox.create());
  for (const name of ['.claude', '.claude.json'])
    cpSync(join(box.home, name), join(other.home, name), { recursive: true });
  rmSync(box.dataDir, { recursive: true });
  expect((await claude.run(other, [runTests])).results).toEqual([{ text: NOISE, isError: false }]);
});

claude.test('the agent works with a corrupt binary', async () => {
  const box = await installed();
  writeFileSync(box.launcher, Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 1, 2, 3]));
  expect((await claude.run(box, [runTests])).results).toEqual([{ text: NOISE, isError: false }]);
});

claude.test('a result passes unchanged while the database is locked, and the agent outlives our server', async () => {
  const box = await installed();
  const db = new Sqlite(join(box.dataDir, 'data', 'toolkit.db'));
  db.exec('BEGIN IMMEDIATE');
  const kill = () => {
    db.close();
    rmSync(box.launcher);
    for (const pid of processesUnder(box.dataDir)) process.kill(pid, 'SIGKILL');
    return runTests;
  };
  const { results } = await claude.run(box, [onceConnected(box, runTests), kill]);
  expect(results.map(({ text }) => text)).toEqual([NOISE, NOISE]);
});

claude.test('removal in a running session ends our process, and the agent goes on', async () => {
  const box = await installed();
  let left = [];
  const remove = async () => {
    await box.toolkit(['plugin', 'remove', 'hooks', '--yes']);
    left = processesUnder(box.dataDir);
    return runTests;
  };
  const stillGone = () => {
    left.push(...processesUnder(box.dataDir));
    return { text: 'Done.' };
  };
  const { results } = await claude.run(box, [onceConnected(box, runTests), remove, stillGone]);
  expect(results[1].text).toBe(NOISE);
  expect(left).toEqual([]);
  expect(box.read(SETTINGS)).toBe(JSON.stringify(ALLOW_TESTS, null, 2));
  expect(box.read('.claude.json')).not.toContain('toolkit/bin');
});
