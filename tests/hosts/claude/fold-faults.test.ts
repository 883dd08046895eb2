// Whatever goes wrong on our side, the real host compacts when and how it does without us.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished } from 'vitest';
import { testNeeding } from '../../harness/needs.ts';
import { processesUnder } from '../../harness/processes.ts';
import { mountNamespace } from '../../stress/disk.ts';
import { bash, claude } from './claude.ts';
import {
  foldingBox,
  foldsIn,
  isFolded,
  letCacheExpire,
  openSession,
  read,
  reads,
  runOnce,
  sent,
  strictModel,
} from './folding.ts';

/** The number of requests that were made before the host's summary. */
const summarisedAfter = ({ turns }) => turns.findIndex((turn) => sent(turn).includes('All is well.'));
const HOST_LIMIT = 8;

claude.test('with our process killed and our program gone, the host summarises at its own limit', async () => {
  const box = await foldingBox();
  const kill = () => {
    rmSync(box.launcher);
    for (const pid of processesUnder(box.dataDir)) process.kill(pid, 'SIGKILL');
    return read(1);
  };
  const model = await strictModel([read(0), kill, ...reads(7, 2)]);
  await runOnce(box, model, 'Read on.');
  expect([summarisedAfter(model), model.turns.some(isFolded)]).toEqual([HOST_LIMIT, false]);
});

claude.test(
  "a fold that a locked database stops brings no early summary, and leaves the user's threshold",
  async () => {
    const box = await foldingBox({ env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '95' } });
    const db = new Sqlite(join(box.dataDir, 'data', 'toolkit.db'));
    onTestFinished(() => db.close());
    const lock = () => {
      db.exec('BEGIN IMMEDIATE');
      return read(4);
    };
    const model = await strictModel([...reads(4), lock, read(5), bash('env | grep COMPACT')]);
    await runOnce(box, model, 'Read on.');
    expect([model.summaries, model.turns.some(isFolded)]).toEqual([[], false]);
    expect(model.turns.at(-1).results.at(-1).text).toBe('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=95');
  },
);

claude.test("the user's smaller window still holds, with a fold in place of the summary", async () => {
  const box = await foldingBox({ autoCompactWindow: 150_000 });
  const model = await strictModel(reads(3));
  await runOnce(box, model, 'Read on.');
  expect([foldsIn(box), sent(model.turns[3]).includes('"thinking"'), model.summaries]).toEqual([['auto'], false, []]);
});

claude.test('where the user has turned compaction off, nothing is folded, and status says why', async () => {
  const box = await foldingBox({ autoCompactEnabled: false });
  const model = await strictModel(reads(6));
  await runOnce(box, model, 'Read on.');
  expect([foldsIn(box), model.summaries]).toEqual([[], []]);
  const reason = expect.stringMatching(/compaction is turned off in .*, so nothing is folded/);
  expect(await box.status('compact')).toMatchObject({ state: 'degraded', reason });
});

claude.test('the host summarises where a fold would leave too much, and the originals are still there', async () => {
  const box = await foldingBox({ autoCompactWindow: 100_000 });
  const longAnswer = { text: 'A final answer, which a fold keeps whole. '.repeat(4000) };
  const model = await strictModel([bash('cat file7'), longAnswer]);
  await runOnce(box, model, 'Explain it all.');
  await runOnce(box, model, 'Thanks.', { args: ['--continue'] });
  expect([foldsIn(box), summarisedAfter(model)]).toEqual([[], 2]);
  expect((await box.toolkit(['expand', '--query', 'middle of file number 7'])).stdout).toContain(
    'the middle of file number 7',
  );
});

claude.test('an outage just after a fold is not taken for a refusal', async () => {
  const box = await foldingBox();
  const fails = (body) => isFolded({ body }) && model.failures < 2 && { status: 529 };
  const model = await strictModel(reads(5), { fails });
  const { result } = await runOnce(box, model, 'Read on.', { env: { CLAUDE_CODE_MAX_RETRIES: '1' } });
  expect([result.is_error, model.turns.length]).toEqual([true, 5]);
});

testNeeding(claude.unmet, mountNamespace())("under an organisation's guard there is no early summary", async () => {
  const box = await foldingBox();
  mkdirSync(join(box.root, 'etc/claude-code'), { recursive: true });
  writeFileSync(join(box.root, 'etc/claude-code/managed-settings.json'), '{"cleanupPeriodDays":30}');
  const managed = `mount -t overlay overlay -o lowerdir=${box.root}/etc:/etc /etc && exec "$@"`;
  const options = { wrapper: ['/usr/bin/unshare', '-m', 'sh', '-c', managed, 'sh'] };
  const model = await strictModel(reads(5));
  await runOnce(box, model, 'Read on.', options);
  const reason = expect.stringContaining('has been used and has not run our mod, so nothing is folded');
  expect(await box.status('compact')).toMatchObject({ state: 'degraded', reason });
  letCacheExpire(box);
  await runOnce(box, model, 'Thanks.', { ...options, args: ['--continue'] });
  expect([foldsIn(box), model.summaries, model.turns.length]).toEqual([[], [], 7]);
});

claude.test('a failure that the plain text meets too does not stop folds for that model', async () => {
  const box = await foldingBox();
  let hasCredit = true;
  const runOut = () => {
    hasCredit = false;
    return read(4);
  };
  const model = await strictModel([...reads(4), runOut], { fails: () => !hasCredit && { status: 400 } });
  const session = openSession(box, model);
  expect((await session.say('Read on.')).is_error).toBe(true);
  hasCredit = true;
  expect((await session.say('Try again.')).result).toBe('Done.');
  await session.end();
  expect(await box.status('compact')).toMatchObject({ state: 'working' });
});

claude.test('a fork of a session that was started with TOOLKIT_RAW is not folded, nor archived', async () => {
  const box = await foldingBox();
  const model = await strictModel([...reads(3), { text: 'All three are alike.' }]);
  await runOnce(box, model, 'Compare three files.', { env: { TOOLKIT_RAW: '1' } });
  letCacheExpire(box);
  await runOnce(box, model, 'Elsewhere.', { args: ['--continue', '--fork-session'] });

  expect(model.turns.map(isFolded)).toEqual([false, false, false, false, false]);
  expect((await box.toolkit(['expand', '--query', 'file1'])).stdout).not.toContain('cat file1');
});
