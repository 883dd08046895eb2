import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { replay } from '../../cli/measure/replay/replay.ts';
import { replayJson, replayLines } from '../../cli/measure/views/replay.ts';
import { pack as hooks } from '../../packs/hooks/pack.ts';
import hooksManifest from '../../packs/hooks/plugin.json' with { type: 'json' };
import { scopeIn } from './scope.ts';
import { billedSession, claude, scratchFolder } from './transcripts.ts';

// Dollars a token on the fixtures' model.
const [WRITE, READ, OUTPUT] = [3.75e-6, 0.3e-6, 15e-6];
const BIG = { output: 'x '.repeat(19_999) };
const times = (count, step) => Array.from({ length: count }, () => step);

const packOf = (code, costShare = 0.05) => ({
  manifest: { name: 'sample', killNumber: { costShare: costShare ?? undefined, description: 'Judged elsewhere' } },
  code: { features: () => [], tools: async () => [], ...code },
});

/** Keeps the first line of a result that is marked. */
const cutter = packOf({
  features: () => [
    {
      ...{ pack: 'sample', name: 'cut', order: 1, events: ['tool-result'] },
      decide: ({ result }) =>
        result.text.startsWith('cut')
          ? { action: 'replace', reason: '', text: result.text.split('\n')[0], omitted: 'x' }
          : undefined,
    },
  ],
});

/** Clears the first result at one request. */
const clearer = (when, edit = {}) =>
  packOf({
    replay: async () => ({
      history: [
        {
          feature: 'clear',
          begin: () => (request) => {
            const part = request.parts.filter(({ kind }) => kind === 'result')[edit.nth ?? 0];
            return request.index === when ? { clear: [{ part, stubBytes: 0 }], ...edit } : undefined;
          },
        },
      ],
    }),
  });

async function replayed(sessions, packs, { folder = scratchFolder(), ...options } = {}) {
  for (const [n, steps] of sessions.entries())
    folder.write(`t/${n}.jsonl`, steps[0].type ? steps : billedSession(`s${n}`, steps));
  const report = await replay(await scopeIn(folder, { path: [`${folder.root}/t`], ...options }), packs);
  return { ...report, folder };
}

describe('the cache model', () => {
  test('with every feature off it saves nothing and gives the billed cost, misses included', async () => {
    const { saved, modelCheck, calibration } = await replayed([[...times(6, BIG), { idle: 900 }, {}]], []);
    expect(saved).toMatchObject({ costShare: 0, inputShare: 0 });
    expect(modelCheck.error).toBeCloseTo(0, 9);
    expect(calibration).toMatchObject([{ bytesPerToken: 4, assumed: false }]);
  });

  test('its check fails on a cache that works otherwise', async () => {
    const rows = times(8).map((_, n) => claude.reply(`m${n}`, { at: n, read: 1000 + n * 10, write: 2000 }));
    const report = await replayed([rows], []);
    expect(report.modelCheck.error).toBeLessThan(-0.5);
    expect(replayLines(report).join(' ')).toContain('too far off');
  });

  test('a shorter result saves its write, each later read, and its rewrite after an expiry', async () => {
    const marked = { output: `cut\n${BIG.output.slice(4)}` };
    const { saved } = await replayed([[...times(5, BIG), marked, {}, {}, { idle: 900 }]], [cutter]);
    const removed = (marked.output.length - 'cut\n[toolkit: left out x. Original: expand 0123456789]'.length) / 4;
    expect(saved.costUsd).toBeCloseTo(removed * (WRITE + READ + WRITE), 6);
    // A fetch-back is a request that reads the context again, and then the original is carried after all.
    const fetchBack = (70_000 - removed) * READ + 60 * OUTPUT + 10_000 * (WRITE + READ + WRITE);
    expect(saved.breakEvenRate).toBeCloseTo(saved.costUsd / fetchBack, 3);
    const [none, five, ten] = saved.atFetchBack.map(({ costShare }) => costShare);
    expect([five, ten]).toEqual([0.05, 0.1].map((rate) => expect.closeTo(none * (1 - rate / saved.breakEvenRate), 9)));
  });

  test('clearing history is free on an expired cache, and pays for the rewrite on a warm one', async () => {
    const session = (idle) => [[...times(6, BIG), { idle }]];
    expect((await replayed(session(900), [clearer(6)])).saved).toMatchObject({
      costUsd: expect.closeTo(10_000 * WRITE, 4),
      cacheRewrites: 0,
    });
    const { saved } = await replayed(session(10), [clearer(6)]);
    expect(saved.costUsd).toBeCloseTo(10_000 * READ - 40_000 * (WRITE - READ), 4);
    expect(saved).toMatchObject({ cacheRewrites: 1, breakEvenRate: null });
  });

  test('a policy that keeps the prefix rewrites only what follows its first change', async () => {
    const { saved } = await replayed([[...times(6, BIG), {}]], [clearer(6, { nth: 3, keepsPrefix: true })]);
    expect(saved.costUsd).toBeCloseTo(10_000 * READ - 10_000 * (WRITE - READ), 4);
  });

  test('a compaction ends a saving', async () => {
    const rows = billedSession('s', [{ output: `cut\n${BIG.output}` }, {}]);
    const after = [
      claude.row('system', { session: 's', subtype: 'compact_boundary' }),
      ...billedSession('later', times(9, {}), { start: 30_000 }),
    ];
    const [short, long] = [await replayed([rows], [cutter]), await replayed([[...rows, ...after]], [cutter])];
    expect(long.saved.costUsd).toBeCloseTo(short.saved.costUsd, 9);
    expect(short.saved.costUsd).toBeGreaterThan(0);
  });

  test('requests that a resumed file repeats are neither billed nor saved on twice', async () => {
    const rows = billedSession('s', [{ output: `cut\n${BIG.output}` }, {}, {}]);
    const [once, twice] = [await replayed([rows], [cutter]), await replayed([rows, rows], [cutter])];
    expect([twice.billed, twice.saved]).toEqual([once.billed, once.saved]);
  });
});

test('likely fetch-back counts the results whose missing part a later call quotes', async () => {
  const hiding = (word) => ({ output: `cut visible_word\n${word} ${BIG.output}` });
  const steps = [{ output: 'elsewhere_too' }, ...['only_here', 'elsewhere_too', 'never_used', 'nor_this'].map(hiding)];
  const quoting = { input: { command: 'grep only_here elsewhere_too visible_word' } };
  expect((await replayed([[...steps, quoting, {}]], [cutter])).saved.likelyFetchBack.rate).toBe(0.25);
});

test('a verdict needs enough sessions, and its interval on one side of the kill number', async () => {
  const paying = [{ output: `cut\n${BIG.output}` }, {}, {}];
  const verdictOn = async (sessions) => (await replayed(sessions, [cutter])).packs[0].verdict;
  expect(await verdictOn(times(10, paying))).toBe('pass');
  expect(await verdictOn(times(10, [BIG, {}]))).toBe('fail');
  expect(await verdictOn([paying, ...times(9, [BIG, {}])])).toBe('inconclusive');
  expect(await verdictOn(times(2, paying))).toBe('inconclusive');
});

test('a pack that is judged elsewhere is unmeasured, with its standing cost, and its features never run', async () => {
  const features = () => expect.unreachable();
  const report = await replayed(
    [[{}, {}]],
    [packOf({ features, replay: async () => ({ standingText: 'x'.repeat(3000) }) }, null)],
  );
  expect(report.unmeasured).toMatchObject([{ name: 'sample', bytes: 3000, inputShare: expect.closeTo(0.1, 3) }]);
  expect(replayJson(report).features).toMatchObject([{ name: 'sample', costShare: null, verdict: 'unmeasured' }]);
  expect(report.saved.costShare).toBe(0);
});

test('an unpriced model counts in shares, and never in dollars', async () => {
  const rows = billedSession('s', [{ output: `cut\n${BIG.output}` }, {}], { model: 'house-model' });
  const { saved, unpricedModels } = await replayed([rows], [cutter]);
  expect([saved.costUsd, unpricedModels]).toEqual([0, ['house-model']]);
  expect(saved.costShare).toBeGreaterThan(0.3);
});

describe('the hooks pack as shipped', () => {
  const packs = [{ manifest: hooksManifest, code: hooks }];
  const noisy = { input: { command: 'npm run build' }, output: 'warning: the same line again\n'.repeat(900) };

  test('saves on noisy output, leaves failed commands unmeasured, and writes nothing', async () => {
    const report = await replayed([[noisy, { ...noisy, failed: true }, {}, {}]], packs);
    expect(report.features.find(({ name }) => name === 'filter')).toMatchObject({ omissions: 1 });
    expect(report.saved.costShare).toBeGreaterThan(0.1);
    expect(report.unmeasured).toMatchObject([
      { results: 1, bytes: noisy.output.length, reason: expect.stringContaining('failed') },
    ]);
    expect(existsSync(report.folder.home.root)).toBe(false);
    expect(Math.max(...replayLines(report).map((line) => line.length))).toBeLessThanOrEqual(80);
  });

  test('shows a loss where its tool schema and a mode buy nothing', async () => {
    const plain = await replayed([[{}, {}, {}]], packs);
    const folder = scratchFolder();
    folder.home.ensure();
    folder.write('.toolkit/packs/hooks/modes/brief.md', 'Answer in few words.');
    folder.write('.toolkit/config.toml', 'hooks.inject.modes = ["brief"]');
    const withMode = await replayed([[{}, {}, {}]], packs, { folder });
    expect(plain.saved.costShare).toBeLessThan(0);
    expect(withMode.saved.costShare).toBeLessThan(plain.saved.costShare);
  });
});
