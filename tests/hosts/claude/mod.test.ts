// What the hooks pack gains from our mod, and what is left without it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { decisionsIn, HINT, idOfLast, OUTPUT, timesIn, withScripts } from '../project.ts';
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

claude.test('the hint about a call that keeps failing comes once', async () => {
  const box = await installed();
  const { turns } = await claude.run(box, [
    onceConnected(box, bash('./failing')),
    bash('./failing'),
    bash('./failing'),
  ]);
  expect(turns.map((turn) => timesIn(turn, HINT))).toEqual([0, 0, 0, 1]);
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
