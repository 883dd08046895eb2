// The compact pack in the real host, against a model that turns down an invalid history.
import { expect } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { anthropic } from '../../harness/model/anthropic.ts';
import { timesIn } from '../project.ts';
import { bash, claude } from './claude.ts';
import {
  foldingBox,
  foldsIn,
  GAP,
  isFolded,
  letCacheExpire,
  middleOf,
  openSession,
  reads,
  runOnce,
  sent,
  strictModel,
} from './folding.ts';

const LISTINGS = ['# Environment', 'CronCreate', 'Available agent types', 'The following skills are'];
const expand = (id) => ({ tool: 'mcp__toolkit__expand', input: { id } });

claude.test('a long task is folded at the ceiling with no summary, and what left comes back', async () => {
  const box = await foldingBox();
  const expandGap = ({ results }) => expand(results.map(({ text }) => noticeIdIn(text)).find(Boolean));
  const model = await strictModel([...reads(5), expandGap, bash('env | grep -c COMPACT')]);
  const { printed, result } = await runOnce(box, model, 'Read the files, and mind the gap.');

  expect([model.turns.map(isFolded).indexOf(true), model.summaries, foldsIn(box)]).toEqual([5, [], ['ceiling']]);
  const [before, folded, expanded, last] = model.turns.slice(4);
  expect(sent(folded).length).toBeLessThan(sent(before).length / 3);
  expect([middleOf(1), middleOf(4), 'mind the gap', '"thinking"'].map((text) => timesIn(folded, text))).toEqual([
    0, 1, 1, 0,
  ]);
  expect(expanded.results.at(-1).text).toContain('cat file1');
  expect(last.results.at(-1).text).toBe('0');
  for (const turn of [folded, last])
    expect(LISTINGS.map((text) => sent(turn).split(text).length - 1)).toEqual([1, 1, 1, 1]);
  expect(printed.filter(({ subtype }) => subtype === 'ui_log')).toMatchObject([
    { text: expect.stringContaining('folded') },
  ]);
  const { totals } = await box.json(['stats']);
  // What the host's total holds beyond its rows counts as one more request, and in some runs it holds a little.
  expect([0, 1]).toContain(totals.requests - model.turns.length);
  expect(totals.costUsd).toBeCloseTo(result.total_cost_usd, 5);
});

claude.test('a resume on a cold cache is folded at its prompt, and the fold holds in a resume and a fork', async () => {
  const box = await foldingBox();
  const model = await strictModel([...reads(3), { text: 'All three are alike.' }]);
  await runOnce(box, model, 'Compare three files.');
  letCacheExpire(box);
  await runOnce(box, model, 'Thanks.', { args: ['--continue'] });
  await runOnce(box, model, 'Again.', { args: ['--continue'] });
  const { result } = await runOnce(box, model, 'Elsewhere.', { args: ['--continue', '--fork-session'] });

  expect([foldsIn(box), model.summaries]).toEqual([['prompt'], []]);
  const [folded, ...later] = model.turns.slice(4);
  for (const turn of [folded, ...later]) {
    const texts = [middleOf(1), 'Compare three files.', 'All three are alike.', 'Thanks.', LISTINGS[3]];
    expect(texts.map((text) => timesIn(turn, text))).toEqual([0, 1, 1, 1, 1]);
  }
  // The same bytes go out again, so the cache holds.
  expect(later.map(({ usage }) => usage.cache_creation_input_tokens < 1000)).toEqual([true, true]);
  const { totals } = await box.json(['stats']);
  // What the host's total holds beyond its rows counts as one more request, and in some runs it holds a little.
  expect([0, 1]).toContain(totals.requests - model.turns.length);
  expect(totals.costUsd).toBeCloseTo(result.total_cost_usd, 5);
});

claude.test('rare tools leave the starting prompt, which falls by a quarter, and can be loaded', async () => {
  const box = await foldingBox();
  const search = { tool: 'ToolSearch', input: { query: 'select:ListAgents' } };
  const model = await strictModel([search, { tool: 'ListAgents', input: {} }]);
  await runOnce(box, model, 'go');
  await runOnce(box, model, 'go', { env: { TOOLKIT_RAW: '1' } });

  const [deferred, loaded, called, whole] = model.turns;
  const has = ({ body }) => body.tools.some(({ name }) => name === 'ListAgents');
  expect([deferred, loaded, whole].map(has)).toEqual([false, true, true]);
  expect(called.results.at(-1).isError).toBe(false);
  const size = ({ body }) => JSON.stringify(body).length;
  expect(size(deferred) / size(whole)).toBeLessThan(0.75);
});

claude.test('a typed /compact is the summary that it asks for', async () => {
  const box = await foldingBox();
  const model = await strictModel(reads(2));
  const session = openSession(box, model);
  await session.say('Read two files.');
  await session.say('/compact');
  await session.end();
  expect([foldsIn(box), model.summaries.length > 0]).toEqual([[], true]);
});

claude.test('a refused fold goes on as plain text, and that model is not folded again', async () => {
  const box = await foldingBox();
  const hasGap = (body) => anthropic.resultsIn(body).some(({ text }) => text.includes(GAP));
  const model = await strictModel([...reads(5), { text: 'All read.' }], {
    fails: (body) => hasGap(body) && { status: 400 },
  });
  const { result } = await runOnce(box, model, 'Read five files.');
  expect([result.result, model.failures > 0, model.turns[5].results]).toEqual(['All read.', true, []]);
  expect(['Read five files.', middleOf(4)].map((text) => timesIn(model.turns[5], text))).toEqual([1, 1]);

  model.script.push(...reads(6));
  await runOnce(box, model, 'Read six files.');
  expect([foldsIn(box), model.summaries]).toEqual([['ceiling'], []]);
});
