// What has to outlast a fold in the real host.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { timesIn } from '../project.ts';
import { bash, claude, delegate } from './claude.ts';
import {
  foldingBox,
  foldsIn,
  isFolded,
  letCacheExpire,
  middleOf,
  openSession,
  read,
  reads,
  runOnce,
  sent,
  strictModel,
} from './folding.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const TOO_LONG = { status: 400, message: 'prompt is too long: 200500 tokens > 200000 maximum' };
const skill = (name) => `---\nname: ${name}\ndescription: A skill\n---\nThe rule of ${name} is to be brief.\n`;

claude.test('skills, loaded tools, instructions and words typed in mid-task outlast two folds', async () => {
  const box = await foldingBox();
  for (const name of ['called', 'typed']) box.write(`.claude/skills/${name}/SKILL.md`, skill(name));
  writeFileSync(join(box.project, 'CLAUDE.md'), 'This project uses tabs.');
  const load = [
    { tool: 'Skill', input: { skill: 'called' } },
    { tool: 'ToolSearch', input: { query: 'select:ListAgents' } },
  ];
  const typing = (words, step) => () => {
    session.type(words);
    return { ...step, input: { command: `sleep 2; ${step.input.command}` } };
  };
  const model = await strictModel([
    { calls: load },
    typing('Leave the tests alone.', read(0)),
    ...reads(3, 1),
    typing('And hurry.', read(4)),
    ...reads(5, 5),
    { tool: 'ListAgents', input: {} },
  ]);
  const session = openSession(box, model);
  await session.say('/typed the second half');
  await session.end();

  expect([foldsIn(box), model.summaries]).toEqual([['ceiling', 'ceiling'], []]);
  const kept = [
    'rule of called',
    'rule of typed',
    'uses tabs',
    'Leave the tests alone.',
    'And hurry.',
    'The following skills are',
  ];
  for (const turn of model.turns.filter(isFolded)) {
    expect(kept.map((text) => timesIn(turn, text))).toEqual(kept.map(() => 1));
    expect(turn.body.tools.map(({ name }) => name)).toContain('ListAgents');
  }
  expect(model.turns.at(-1).results.at(-1).isError).toBe(false);
});

claude.test('an old image is archived before it leaves, and one that the model has not seen stays', async () => {
  const box = await foldingBox();
  writeFileSync(join(box.project, 'pixel.png'), Buffer.from(PIXEL, 'base64'));
  const look = { tool: 'Read', input: { file_path: join(box.project, 'pixel.png') } };
  const model = await strictModel([
    look,
    ...Array(7).fill(bash('true')),
    ...reads(4),
    { ...read(4), calls: [read(4), look] },
  ]);
  await runOnce(box, model, 'Look at it.');

  const folded = model.turns.at(-1);
  expect([isFolded(folded), timesIn(folded, PIXEL)]).toEqual([true, 1]);
  const gap = folded.results.map(({ text }) => noticeIdIn(text)).find(Boolean);
  const stretch = (await box.toolkit(['expand', gap])).stdout;
  const id = noticeIdIn(stretch.split('\n').find((line) => line.includes('image/png')));
  const { stdout } = await box.toolkit(['expand', id], { encoding: 'base64' });
  expect(stdout).toBe(PIXEL);
});

claude.test('a model with a thinking budget is folded when it is full, and at a prompt', async () => {
  const box = await foldingBox();
  const work = reads(12).map((step) => ({ ...step, thinkingBytes: 21_000 }));
  const model = await strictModel(work, { fails: (body) => JSON.stringify(body).length > 440_000 && TOO_LONG });
  const args = ['--model', 'claude-sonnet-4-5'];
  await runOnce(box, model, 'Read on.', { args });
  letCacheExpire(box);
  await runOnce(box, model, 'Thanks.', { args: [...args, '--continue'] });

  const folded = model.turns.find(isFolded);
  expect([folded.body.thinking.type, foldsIn(box), model.summaries]).toEqual(['enabled', ['auto', 'prompt'], []]);
  expect([timesIn(folded, middleOf(2)), timesIn(folded, 'Go on with the task')]).toEqual([0, 1]);
});

claude.test('a subagent is folded by itself, unless it lacks expand', async () => {
  const box = await foldingBox();
  box.write('.claude/agents/runner.md', '---\nname: runner\ndescription: Runs\ntools: Bash\n---\nRun them.\n');
  const work = [...reads(5), { text: 'Read.' }];
  const model = await strictModel([
    read(9),
    delegate('general-purpose', 'Read five.'),
    ...work,
    delegate('runner'),
    ...work,
  ]);
  await runOnce(box, model, 'Have them read.');

  expect([model.turns.flatMap((turn, at) => (isFolded(turn) ? at : [])), model.summaries]).toEqual([[7], []]);
  expect(['Read five.', 'Have them read.'].map((text) => timesIn(model.turns[7], text))).toEqual([1, 0]);
  expect(timesIn(model.turns.at(-1), middleOf(9))).toBe(1);
});

claude.test('parallel calls that an interrupt has cut are folded with their results', async () => {
  const box = await foldingBox();
  const cut = () => {
    setTimeout(() => session.interrupt(), 3000);
    return { ...read(4), calls: [bash('cat file4'), bash('sleep 60; touch late'), bash('touch later')] };
  };
  const model = await strictModel([...reads(3), cut, ...reads(2, 5)]);
  const session = openSession(box, model);
  await session.say('Read them all.');
  expect((await session.say('Go on without the slow one.')).result).toBe('Done.');
  await session.end();

  expect([foldsIn(box).length, model.summaries]).toEqual([1, []]);
  expect(sent(model.turns.at(-1))).toMatch(/Read them all.*Go on without the slow one/);
});

claude.test('a history of nearly a million tokens is folded', async () => {
  const box = await foldingBox();
  await box.toolkit(['off']);
  const wide = (round) => ({ calls: Array.from({ length: 12 }, (_, n) => bash(`cat file${n}; echo ${round}`)) });
  const model = await strictModel([0, 1, 2, 3, 4, 5].map(wide));
  await runOnce(box, model, 'Read everything.', { env: { DISABLE_AUTO_COMPACT: '1' } });
  await box.toolkit(['on']);
  await runOnce(box, model, 'Thanks.', { args: ['--continue'] });

  const [before, folded] = model.turns.slice(-2).map((turn) => sent(turn).length);
  expect([before > 1_800_000, folded < 100_000, model.summaries]).toEqual([true, true, []]);
});
