// Two machines that share settings.json, as with dotfiles. Each has its own home, and never sees the other's data dir.
import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Sandbox } from '../../harness/sandbox.ts';
import { proxySandbox } from '../../proxy/installed.ts';
import { idOfLast, OUTPUT, withScripts } from '../project.ts';
import { bash, claude, onceConnected } from './claude.ts';

const SETTINGS = '.claude/settings.json';
const USERS = `${JSON.stringify({ permissions: { allow: ['Bash(./passing)'] } }, null, 2)}\n`;

function twoMachines(first = Sandbox.create()) {
  const boxes = [withScripts(first), withScripts(Sandbox.create())];
  const shared = boxes[0].write('dotfiles/settings.json', USERS);
  for (const { home } of boxes) {
    mkdirSync(join(home, '.claude'));
    symlinkSync(shared, join(home, SETTINGS));
  }
  return boxes;
}

async function awayFrom({ dataDir }, work) {
  renameSync(dataDir, `${dataDir}.away`);
  try {
    return await work();
  } finally {
    renameSync(`${dataDir}.away`, dataDir);
  }
}

async function expectToWork(box) {
  await box.toolkit(['memory', 'save', 'The gate code is on the fridge']);
  const expandLast = (turn) => ({ tool: 'mcp__toolkit__expand', input: { id: idOfLast(turn) } });
  const script = [onceConnected(box, bash('./passing')), expandLast];
  const { turns, results, stdout, stderr } = await claude.run(box, script, { args: ['--include-hook-events'] });
  const hooks = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ subtype }) => subtype === 'hook_response');
  expect([...new Set(hooks.map(({ outcome }) => outcome)), stderr]).toEqual(['success', '']);
  expect(JSON.stringify(turns[0].body).split('on the fridge').length - 1).toBe(1);
  expect(results[0].text).toContain('[toolkit: left out');
  expect(results[1].text.trim()).toBe(OUTPUT.passing.trim());
  expect((await box.json(['status'])).exitCode).toBe(0);
}

claude.test("each works with no error from the other's entries, and goes on after the other has left", async () => {
  const [a, b] = twoMachines();
  await a.install('hooks', 'memory');
  await awayFrom(a, () => b.install('hooks', 'memory'));
  await awayFrom(b, () => expectToWork(a));
  await awayFrom(a, () => expectToWork(b));
  await a.toolkit(['uninstall', '--yes']);
  await expectToWork(b);
  await b.toolkit(['uninstall', '--yes']);
  expect(b.read(SETTINGS)).toBe(USERS);
});

test.skipIf(process.platform === 'win32')(
  'with one path on both, either may leave first, and the status line stays',
  async () => {
    for (const leavesFirst of [0, 1]) {
      const box = Sandbox.create();
      const shared = join(box.root, 'settings.json');
      renameSync(box.write(SETTINGS, USERS), shared);
      const homes = ['a', 'b'].map((name) => join(box.root, name));
      for (const home of homes) {
        mkdirSync(join(home, '.claude'), { recursive: true });
        symlinkSync(shared, join(home, SETTINGS));
      }
      renameSync(box.home, join(box.root, 'unused'));
      const on = async (machine, work) => {
        renameSync(homes[machine], box.home);
        return work().finally(() => renameSync(box.home, homes[machine]));
      };
      for (const machine of [0, 1]) {
        await on(machine, () => box.install('memory'));
        await on(machine, () => box.toolkit(['statusline', 'install', '--yes']));
      }
      await on(leavesFirst, () => box.toolkit(['uninstall', '--yes']));
      await on(1 - leavesFirst, async () => {
        expect((await box.status('memory')).state).toBe('working');
        expect(JSON.parse(box.read(SETTINGS)).statusLine.command).toMatch(/^~\/.toolkit\/bin\/toolkit statusline/);
        await box.toolkit(['uninstall', '--yes']);
        expect(box.read(SETTINGS)).toBe(USERS);
      });
    }
  },
);

test('a base URL stays out once the user has deleted it, and leaves a file that another machine shares', async () => {
  const { box, claudeUrl } = proxySandbox();
  const [a, b] = twoMachines(box);
  await a.install('proxy');
  a.editJson(SETTINGS, ({ env }) => delete env.ANTHROPIC_BASE_URL);
  for (const args of [['update'], ['off'], ['on']]) await a.toolkit(args);
  expect(claudeUrl()).toBeUndefined();
  await a.install('proxy');
  expect(claudeUrl()).toContain('127.0.0.1');

  await b.install('hooks');
  expect(await b.status()).toMatchObject({
    state: 'inert',
    reason: expect.stringContaining("another machine's proxy"),
  });
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: a.project, prompt: 'go' });
  await a.run(a.launcher, ['hook', 'claude'], { input });
  await vi.waitUntil(() => claudeUrl() === undefined, 30_000);
  expect((await b.status()).state).toBe('working');
  expect(await a.status('proxy')).toMatchObject({ state: 'inert', reason: expect.stringContaining('another machine') });
});
