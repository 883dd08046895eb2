import { appendFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Config } from '../../core/config/config.ts';
import { baseUrlOf } from '../../core/installation/proxy.ts';
import { emptyState, writeState } from '../../core/installation/state.ts';
import { Prices } from '../../core/prices/prices.ts';
import { Home } from '../../core/system/home.ts';
import { planBench } from '../../engines/abtest/plan/plan.ts';
import { scheduleOf } from '../../engines/abtest/plan/schedule.ts';
import { sourceOf } from '../../engines/abtest/plan/source.ts';
import { writeResults } from '../../engines/abtest/results.ts';
import { endRun } from '../../engines/abtest/run/end.ts';
import { carriedRuntime } from '../../engines/install/artifacts/carried-runtime.ts';
import { benchRig, KEY, PLAIN, TASK } from './rig.ts';

/** No test here gets as far as a run, so any program can stand in for the host. */
const programs = { claude: '/bin/false' };

function planOf({ box, path, out }, env = {}, request = {}) {
  const all = { ...box.env, CLAUDE_CONFIG_DIR: join(box.home, '.claude'), ANTHROPIC_API_KEY: KEY, ...env };
  const context = { home: new Home(box.dataDir), env: all, config: () => new Config(), command: (args) => args };
  return planBench(context, { file: path, out, ...request });
}

const withArm = (arm) => ({ arms: [PLAIN, { name: 'other', ...arm }] });

test.each([
  [{ repeat: 3 }, /at repeat: there is no such key.*repeats/],
  [{ model: undefined }, /at model: it is missing/],
  [{ host: 'cursor' }, /at host/],
  [{ max_usd: 0 }, /at max_usd/],
  [{ arms: [PLAIN] }, /two arms or more/],
  [{ tasks: [TASK, TASK] }, /"mark" is used twice/],
  [{ repeats: 6000 }, /12000 runs/],
  [withArm({ settings: { proxy: { toon: true } } }), /settings and no packs/],
  [withArm({ packs: ['hoks'] }), /arms.1.packs.0.*"hooks"/],
  [withArm({ settings: { proxy: { age: 1 } } }), /proxy.age in the arm "other".* is not a setting/],
  [withArm({ settings: { proxy: { archive: { age: 0 } } } }), /proxy.archive.age in the arm "other"/],
  [{ host: 'gemini', ...withArm({ packs: ['proxy'] }) }, /does not work in gemini/],
  [{ tasks: [{ ...TASK, protect: ['../x'] }] }, /inside the repository/],
  [{ tasks: [{ ...TASK, repo: 'nowhere' }] }, /is not a folder/],
  [{ tasks: [{ ...TASK, ref: '--all' }] }, /no commit "--all"/],
])('a task file with %j is refused', async (file, message) => {
  await expect(planOf(benchRig(file))).rejects.toThrow(message);
});

test('a task file that Windows saved is the same task file', async () => {
  const rig = benchRig({});
  const text = readFileSync(rig.path, 'utf8').replace('"Make the mark."', '"""\nOne.\nTwo."""');
  writeFileSync(rig.path, text);
  const { file } = await planOf(rig);
  writeFileSync(rig.path, Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'));
  expect((await planOf(rig)).file).toEqual(file);
});

test.each([
  [{ model: 'sonnet-of-mine' }, {}, 'has no known price'],
  [{ max_usd: 1 }, {}, 'below the $2'],
  [{}, { ANTHROPIC_API_KEY: '' }, 'no login'],
  [{}, { ANTHROPIC_AUTH_TOKEN: 'of-a-gateway' }, 'will not be sent there'],
  [{ pass_env: ['ABSENT'] }, {}, 'ABSENT'],
])('%j with %j cannot start', async (file, env, message) => {
  const { obstacles } = await planOf(benchRig(file, { programs }), env);
  expect(obstacles.map((error) => error.message)).toEqual([expect.stringContaining(message)]);
});

test("requests go where the user's own do, past their proxy pack", async () => {
  const rig = benchRig({});
  const urlWith = async (url) => (await planOf(rig, { ANTHROPIC_BASE_URL: url })).baseUrl;
  expect(await urlWith('https://api.anthropic.com/')).toBeUndefined();
  expect(await urlWith('http://127.0.0.1:1/shell')).toBe('http://127.0.0.1:1/shell');

  const route = { id: 'r', host: 'claude', provider: 'anthropic', paths: {}, upstream: 'http://127.0.0.1:2/gateway' };
  const relay = { port: 20_001, token: 'a'.repeat(32), secret: 's', routes: [route], declined: [] };
  rig.box.write('.claude/settings.json', { env: { ANTHROPIC_BASE_URL: baseUrlOf(relay, route) } });
  await expect(urlWith('')).rejects.toThrow('not installed here');
  const home = new Home(rig.box.dataDir);
  home.ensure();
  const packs = { proxy: { phase: 'active', placements: [], relay } };
  writeState(home, { ...emptyState(), runtime: carriedRuntime(), packs });
  expect(await urlWith('http://127.0.0.1:1/shell')).toBe(route.upstream);
});

test('after a power cut, the lost run counts as its whole limit, and only the same bench can go on', async () => {
  const rig = benchRig({ tasks: [{ ...TASK, repo: 'folder' }] });
  const code = rig.box.write('folder/code', 'one');
  const { results } = await planOf(rig);
  const run = { task: 'mark', arm: 'plain', repeat: 1, limitUsd: 2 };
  results.underway = { folder: join(rig.box.env.TMPDIR, 'toolkit-bench-0123456789ab'), run };
  mkdirSync(rig.out);
  await endRun(rig.out, results, new Prices(), expect.unreachable);
  expect((await planOf(rig)).results.runs).toMatchObject([{ outcome: 'interrupted', chargedUsd: 2 }]);

  await expect(planOf(rig, { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' })).rejects.toThrow(
    'base URL of Claude Code has changed',
  );
  appendFileSync(code, 'two');
  await expect(planOf(rig)).rejects.toThrow(/folder .* has changed/);
  expect((await planOf(rig, {}, { restart: true })).results.runs).toEqual([]);

  writeResults(rig.out, { ...results, underway: { folder: rig.box.project } });
  await expect(endRun(rig.out, rig.saved(), new Prices(), expect.unreachable)).rejects.toThrow(
    'not a folder that bench made',
  );
});

test("a plain folder's version holds its links, and not what they lead to", async () => {
  const rig = benchRig();
  const [plain, cache] = ['plain', 'cache'].map((name) => join(rig.box.home, name));
  for (const folder of [plain, cache]) mkdirSync(folder);
  symlinkSync(cache, join(plain, 'link'), 'junction');
  const version = async () => (await sourceOf({ ...TASK, repo: plain }, plain, {})).version;
  const before = await version();
  writeFileSync(join(cache, 'new'), '');
  expect(await version()).toBe(before);
});

test("the order follows the seed, keeps a task's arms together, and lets each go first equally often", () => {
  const named = (...names) => names.map((name) => ({ name }));
  const file = { tasks: named('a', 'b', 'c', 'd'), arms: named('x', 'y', 'z'), repeats: 3 };
  const orderOf = (seed) =>
    scheduleOf({ ...file, seed }).map(({ task, arm, repeat }) => `${task.name}${repeat}${arm.name}`);
  const order = orderOf(1);
  expect(new Set(order).size).toBe(36);
  expect(orderOf(1)).toEqual(order);
  expect(orderOf(2)).not.toEqual(order);
  for (const [at, run] of order.entries()) expect(run.slice(0, 2)).toBe(order[at - (at % 3)].slice(0, 2));
  const firsts = order.filter((_, at) => at % 3 === 0);
  expect(new Set(firsts.map(([task, , arm]) => task + arm)).size).toBe(12);
});

test('it says what will run before it asks, and runs nothing without a yes', async () => {
  const { box, args, write, out } = benchRig({}, { programs });
  const mark = join(box.root, 'ran');
  write({ tasks: [{ ...TASK, setup: `touch ${mark}`, name: 'evil\u202e' }] });
  const { exitCode, stderr } = await box.toolkit(args, { env: { ANTHROPIC_API_KEY: KEY } });
  const said = stderr.replace(/\s+/g, ' ');
  for (const words of [
    `setup: touch ${mark}`,
    'check: test -f mark',
    'any shell command',
    'ANTHROPIC_API_KEY',
    'Likely $',
    '--yes',
  ])
    expect(said).toContain(words);
  expect(said).not.toMatch(new RegExp(`${KEY}|\u202e`));
  expect([exitCode, existsSync(mark), existsSync(out)]).toEqual([2, false, false]);
});

test.each([
  [{ check: 'test -f README.md' }, 'passes before any work'],
  [{ check: 'no-such-tool' }, 'cannot run'],
  [
    { setup: `mkdir .claude; echo '{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:1"}}' > .claude/settings.json` },
    'sets a base URL',
  ],
])('a task with %j is found out before anything is spent', async (task, message) => {
  const { box, args, saved, leftovers } = benchRig({ tasks: [{ ...TASK, ...task }] }, { programs });
  const { error } = await box.json([...args, '--yes'], { env: { ANTHROPIC_API_KEY: KEY } });
  expect([error.message, saved().runs, leftovers()]).toEqual([expect.stringContaining(message), [], []]);
});
