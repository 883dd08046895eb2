import { expect, test } from 'vitest';
import { packSavingLines } from '../../cli/views/usage/pack-saving.ts';
import { Store } from '../../core/store/store.ts';
import { packSaving } from '../../engines/replay/recorded/pack-saving.ts';
import { recordCut } from '../report/made-up.ts';
import { scopeIn } from './scope.ts';
import { billedSession, START, scratchFolder } from './transcripts.ts';

const [WRITE, READ] = [3.75e-6, 0.3e-6];

/** Five steps calibrate the model, and requests come every ten seconds. */
function recordedSession() {
  const folder = scratchFolder();
  const steps = [
    ...Array(5).fill({ output: 'x'.repeat(39_998) }),
    { id: 'cut', output: 'x'.repeat(398) },
    { id: 'again', output: 'x'.repeat(398) },
    {},
    {},
  ];
  folder.write('.claude/projects/app/s.jsonl', billedSession('s', steps));
  const record = (seconds, write) => {
    using store = new Store(folder.home, { retention: () => ({}), now: () => START + seconds * 1000 });
    write(store.measurements);
  };
  const decide = (seconds, session, id, row) =>
    record(seconds, (measurements) =>
      measurements.recordDecisions(
        { type: 'tool-result', origin: { host: 'claude', session, project: '/code/app' }, call: { id, name: 'Bash' } },
        [{ pack: 'hooks', action: 'replace', reason: '', bytesAfter: 400, micros: 1, archiveId: id, ...row }],
      ),
    );
  decide(61, 's', 'cut', { feature: 'filter', bytesBefore: 40_400 });
  decide(71, 's', 'again', { feature: 'guard', bytesBefore: 4400 });
  return { folder, record, decide };
}

test('prices what was removed by the requests that would have carried it, less the tool schemas', async () => {
  const { estimated, expandRate, guardRate } = await packSaving(await scopeIn(recordedSession().folder), 'hooks');
  expect(estimated.removed.costUsd).toBeCloseTo(10_000 * (WRITE + 2 * READ) + 1000 * (WRITE + READ), 6);
  expect(estimated.toolSchemas.costUsd).toBeGreaterThan(0);
  expect(estimated.net.costUsd).toBeCloseTo(estimated.removed.costUsd - estimated.toolSchemas.costUsd, 9);
  expect([expandRate, guardRate]).toEqual([0, 1 / 9]);
});

test('a fetch-back by the agent counts against the pack, and can make it a loss', async () => {
  const { folder, record } = recordedSession();
  record(72, (measurements) => {
    measurements.recordExpand('cut', 'tool', 40_400);
    measurements.recordExpand('again', 'command', 4400);
  });
  const saving = await packSaving(await scopeIn(folder), 'hooks');
  expect(saving.expandRate).toBe(0.5);
  expect(saving.estimated.net.costShare).toBeLessThan(0);
  expect(packSavingLines(saving).join('\n')).toMatch(/Net saving.*-\$0\.01/);
});

test('a replacement that the transcript shows whole is no saving, unless only the proxy could have made it', async () => {
  const { folder, decide } = recordedSession();
  const removed = async () => (await packSaving(await scopeIn(folder), 'hooks')).estimated.removed.costUsd;
  const before = await removed();
  decide(11, 's', 's-t0', { feature: 'filter', bytesBefore: 39_998 });
  expect(await removed()).toBe(before);
  const { features } = await packSaving(await scopeIn(folder), 'hooks');
  expect(features).toContainEqual(expect.objectContaining({ name: 'filter', acted: 1, unreached: 1 }));

  folder.write('.claude/projects/app/f.jsonl', billedSession('f', [{ output: 'x'.repeat(9000), failed: true }, {}]));
  decide(11, 'f', 'f-t0', { feature: 'filter', bytesBefore: 9000 });
  expect(await removed()).toBeGreaterThan(before);
});

test('a change with no transcript is unmeasured, not zero', async () => {
  const { folder, decide } = recordedSession();
  decide(80, 'deleted', 'lost', { feature: 'filter', bytesBefore: 1400 });
  expect((await packSaving(await scopeIn(folder), 'hooks')).unmeasured).toEqual({ decisions: 1, bytesRemoved: 1000 });
  const nothing = await packSaving(await scopeIn(scratchFolder()), 'hooks');
  expect(nothing.estimated).toBeNull();
  expect(packSavingLines(nothing).join(' ')).toContain('unmeasured');
});

test('what left the history late counts only from then on, at the price of a cache read', async () => {
  const { folder, decide } = recordedSession();
  decide(75, 's', 'cut', { pack: 'proxy', feature: 'archive', bytesBefore: 40_400 });
  const { estimated } = await packSaving(await scopeIn(folder), 'proxy');
  expect(estimated.removed.costUsd).toBeCloseTo(10_000 * READ, 6);
});

test('the interval needs eight sessions, lies around the saving, and widens as they differ', async () => {
  const intervalOver = async (cuts) => {
    const folder = scratchFolder();
    for (const [n, bytes] of cuts.entries()) {
      folder.write(`.claude/projects/app/${n}.jsonl`, billedSession(`s${n}`, [{ output: 'x'.repeat(398) }, {}, {}]));
      recordCut(folder.home, `s${n}`, bytes);
    }
    const { interval, net } = (await packSaving(await scopeIn(folder), 'hooks')).estimated;
    return interval?.map((end) => end - net.costShare);
  };
  expect(await intervalOver(Array(7).fill(9000))).toBeUndefined();
  expect(await intervalOver(Array(8).fill(9000))).toEqual([expect.closeTo(0, 9), expect.closeTo(0, 9)]);
  const [below, above] = await intervalOver([0, 0, 0, 0, 18_000, 18_000, 18_000, 18_000]);
  expect([below < -0.05, above > 0.05]).toEqual([true, true]);
});
