// What the hooks pack gains from our mod, and what is left without it.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { committed, decisionsIn, git, idOfLast, OUTPUT, withScripts } from '../project.ts';
import { bash, claude, delegate, onceConnected } from './claude.ts';

const MOD = '.claude/skills/toolkit-mod';
const FAILURE = `Exit code 3\n${OUTPUT.failing.trimEnd()}`;
const expandLast = (turn) => ({ tool: 'mcp__toolkit__expand', input: { id: idOfLast(turn) } });
const filterRows = (box) => decisionsIn(box).filter(({ feature }) => feature === 'filter');

async function installed(...args) {
  const box = withScripts(Sandbox.create());
  box.write('.claude/settings.json', { permissions: { allow: ['Bash'] } });
  await box.install('hooks', ...args);
  return box;
}

claude.test('a failed command is shortened once, stays failed, and expands whole', async () => {
  const box = await installed();
  const { results } = await claude.run(box, [onceConnected(box, bash('./failing')), expandLast]);
  expect(results[0]).toEqual({ isError: true, text: expect.stringMatching(/^Exit code 3\n/) });
  expect(results[0].text.length).toBeLessThan(FAILURE.length / 5);
  expect(results[1]).toEqual({ isError: false, text: FAILURE });
  expect(filterRows(box)).toMatchObject([{ action: 'replace' }]);
});

claude.test('a subagent that has expand gets short results, and one that lacks it gets whole ones', async () => {
  const box = await installed();
  box.write('.claude/agents/runner.md', '---\nname: runner\ndescription: Runs tests\ntools: Bash\n---\nRun them.\n');
  const work = [bash('./passing'), bash('./failing')];
  const { turns } = await claude.run(box, [
    onceConnected(box, delegate('general-purpose')),
    ...[...work, expandLast, { text: 'Done.' }],
    delegate('runner'),
    ...[...work, { text: 'Done.' }],
  ]);
  const [passed, failed, expanded] = turns[4].results;
  expect([passed, failed].map(({ text }) => noticeIdIn(text))).toEqual([expect.any(String), expect.any(String)]);
  expect([failed.isError, expanded.text]).toEqual([true, FAILURE]);
  expect(turns[8].results.map(({ text }) => text)).toEqual([OUTPUT.passing.trimEnd(), FAILURE]);
  expect(filterRows(box).map(({ action }) => action)).toEqual(['replace', 'replace', 'unreached', 'unreached']);
});

claude.test('a failed command stays whole where a flag takes expand away', async () => {
  const box = await installed();
  const args = ['--disallowedTools', 'mcp__toolkit__expand'];
  const { results } = await claude.run(box, [onceConnected(box, bash('./failing'))], { args });
  expect(results).toEqual([{ isError: true, text: FAILURE }]);
});

claude.test('without the mod the hooks serve', async () => {
  const box = await installed();
  rmSync(join(box.home, MOD), { recursive: true });
  const { results } = await claude.run(box, [onceConnected(box, bash('./passing')), bash('./failing')]);
  expect([noticeIdIn(results[0].text), results[1].text]).toEqual([expect.any(String), FAILURE]);
  expect(filterRows(box).map(({ action }) => action)).toEqual(['replace', 'unreached']);
});

claude.test("a project's mod works there, stays out of git, and leaves nothing behind", async () => {
  const box = await committed(withScripts(Sandbox.create()));
  box.write('.claude/settings.json', { permissions: { allow: ['Bash'] } });
  box.write('.claude.json', { projects: { [box.project]: { hasTrustDialogAccepted: true } } });
  await box.install('hooks', '--scope', 'project');
  const { results } = await claude.run(box, [onceConnected(box, bash('./failing'))]);
  expect([noticeIdIn(results[0].text), await git(box, 'status', '--short')]).toEqual([expect.any(String), '']);
  expect(await box.status()).toMatchObject({ state: 'working', reason: expect.not.stringContaining('stay whole') });
  await box.toolkit(['plugin', 'remove', 'hooks', '--yes']);
  expect(existsSync(join(box.project, '.claude'))).toBe(false);
});

test('status says what each pack loses with a changed or blocked mod, and a repair or a removal mends it', async () => {
  const box = Sandbox.create();
  box.write('.claude/settings.json', {});
  box.write('.claude/skills/mine/SKILL.md', 'Mine.');
  const before = box.snapshot({ dataDir: false });
  const health = async () => {
    const { packs } = await box.json(['plugin', 'status']);
    return ['hooks', 'compact'].map((name) => packs.find((pack) => pack.name === name));
  };
  const saying = (state, words) => ({ state, reason: expect.stringContaining(words) });
  await box.install('hooks', 'compact');
  box.write(`${MOD}/hooks/register.js`, `${box.read(`${MOD}/hooks/register.js`)}// Changed.`);
  expect(await health()).toMatchObject([saying('degraded', 'failed commands'), saying('inert', 'nothing is folded')]);

  await box.install('compact');
  expect(await health()).toMatchObject([{ state: 'working' }, saying('working', 'was folded from')]);

  const settings = box.read('.claude/settings.json');
  box.editJson('.claude/settings.json', (own) =>
    Object.assign(own, { enabledPlugins: { 'toolkit@skills-dir': false } }),
  );
  expect(await health()).toMatchObject([saying('working', 'failed commands'), saying('inert', 'turns our mod off')]);

  box.write('.claude/settings.json', settings);
  await box.toolkit(['uninstall', '--yes']);
  expect(box.snapshot({ dataDir: false })).toEqual(before);
});
