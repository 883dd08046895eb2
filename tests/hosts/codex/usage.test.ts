import { expect } from 'vitest';
import { hosts } from '../../../hosts/registry.ts';
import { startModel } from '../../harness/model/mock.ts';
import { responses } from '../../harness/model/responses.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { statsOfOutput, unpricedAmong } from '../usage.ts';
import { codex, codexBinary } from './codex.ts';

codex.test('the default model is the one we name, and a compaction counts once', async () => {
  const box = Sandbox.create();
  const script = [
    { script: 'text(1)', inputTokens: 260_000 },
    { text: 'Summary.', inputTokens: 3000 },
    { text: 'Done.', inputTokens: 400 },
  ];
  const run = await codex.run(box, script);
  expect(run.turns[0].body.model).toBe(hosts.codex.defaultModel);
  const totals = { input: 263_400, output: 30 };
  const costUsd = expect.closeTo((263_400 * 8 + 30 * 40) / 1e6, 6);
  expect(await box.json(['stats'])).toMatchObject({ totals: { ...totals, requests: 3, costUsd }, skipped: [] });
  expect(await statsOfOutput(box, run)).toMatchObject({ totals, skipped: [] });
});

codex.test('a subagent that takes over its parent’s history counts once, in its parent’s session', async () => {
  const box = Sandbox.create();
  const call = (tool, input) => ({ tool, namespace: 'collaboration', input });
  const model = await startModel(responses, [
    call('spawn_agent', { task_name: 'helper', message: 'Help.', fork_turns: 'all' }),
    // Parent and subagent ask in either order, so both wait once.
    call('wait_agent', { timeout_ms: 10_000 }),
  ]);
  const { turns } = await codex.run(box, model);
  const { totals, rows, skipped } = await box.json(['stats', '--by', 'session']);
  expect(new Set(turns.map(({ headers }) => headers['thread-id'])).size).toBe(2);
  expect([totals.requests, rows.length, skipped]).toEqual([turns.length, 1, []]);
});

codex.test('each model that the host offers has a price', async () => {
  const { stdout } = await Sandbox.create().run(codexBinary(), ['debug', 'models', '--bundled']);
  const offered = JSON.parse(stdout)
    .models.filter(({ visibility }) => visibility === 'list')
    .map(({ slug }) => slug);
  expect(offered).toContain(hosts.codex.defaultModel);
  expect(unpricedAmong(offered)).toEqual([]);
});
