import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { inflateRawSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { keptStore } from '../../core/store/kept-store.ts';
import { repairDatabase } from '../../core/store/repair.ts';
import { Store } from '../../core/store/store.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { machine, write } from './machine.ts';

const DAY = 86_400_000;

/** All that the trace holds, as text. */
function dump({ db }) {
  const texts = db.prepare('SELECT deflated FROM trace_texts').pluck().all();
  return JSON.stringify([db.prepare('SELECT * FROM traces').all(), texts.map((blob) => String(inflateRawSync(blob)))]);
}

test('a call has every feature that ran, and its original stands beside what the model got', async () => {
  const { send, shell, store } = machine();
  await send({ type: 'prompt', text: 'go' });
  const { replacement } = await shell('npm test', noisyTestRun());
  const [entry, ...others] = store().trace.recent();
  expect(others).toEqual([]);
  expect(entry).toMatchObject({
    type: 'tool-result',
    callId: 'call-1',
    tool: 'Bash',
    archiveId: noticeIdIn(replacement),
  });
  expect(entry.steps.map(({ feature, action }) => `${feature} ${action}`)).toEqual(['guard silent', 'filter replace']);
  expect(store().trace.comparison(entry)).toEqual({
    subject: 'npm test',
    original: noisyTestRun(),
    given: replacement,
  });
  expect(store().measurements.hasExpands(0)).toBe(false);
});

test('a start says what was injected and left out, and what became of its reservation', async () => {
  const { home, send, store } = machine({
    env: { TOOLKIT_HOOKS_INJECT_MODES: 'short,long', TOOLKIT_INJECT_BUDGET_TOKENS: '20' },
  });
  write(home.folder('packs', 'hooks', 'modes', 'short.md'), 'Be brief.');
  write(home.folder('packs', 'hooks', 'modes', 'long.md'), 'Say much more. '.repeat(20));
  await send({ type: 'session-start', source: 'startup' });
  const [{ steps, reservations }] = store().trace.recent();
  expect(steps.at(-1)).toMatchObject({ injected: ['short'], omitted: [{ id: 'long', reason: 'too-large' }] });
  expect(reservations).toEqual([{ budget: 'inject', amount: 20, state: 'settled', spent: 3 }]);
  expect(dump(store())).not.toContain('Be brief');
});

test.each([
  ['decisions', ['npm test']],
  ['inputs', ['npm test', 'an argument', 'cat .env', 'hunter2']],
  ['nothing', []],
])('with trace.keep = %s, the text that is kept is %j', async (keep, kept) => {
  const { send, shell, store } = machine({ env: { TOOLKIT_TRACE_KEEP: keep } });
  await send({ type: 'prompt', text: 'my prompt' });
  await shell('cat .env', 'PASSWORD=hunter2');
  await shell('TOOLKIT_RAW=1 excluded', noisyTestRun());
  await shell('npm test', noisyTestRun());
  const all = ['npm test', 'an argument', 'cat .env', 'hunter2', 'my prompt', 'excluded'];
  expect(all.filter((text) => dump(store()).includes(text))).toEqual(kept);
  expect(store().db.prepare('SELECT count(*) FROM decisions').pluck().get()).toBe(2);
});

test('silence opens no database', async () => {
  const { home, send } = machine();
  await send({ type: 'session-start', source: 'startup' });
  await send({ type: 'tool-call', call: { id: 'a', name: 'Read', kind: 'read', subject: 'x' } });
  expect(existsSync(home.store)).toBe(false);
});

test('a bad setting of the trace costs no measurement', async () => {
  const { shell, store } = machine({ env: { TOOLKIT_TRACE_MAX_MB: 'much' } });
  expect((await shell('npm test', noisyTestRun())).replacement).toBeDefined();
  expect(store().db.prepare('SELECT count(*) FROM decisions').pluck().get()).toBe(1);
});

test('queries select by call, original, session and effect, and page', async () => {
  const { shell, store } = machine();
  await shell('ls', 'small');
  const { replacement } = await shell('npm test', noisyTestRun());
  await shell('pwd', 'small');
  const calls = (query) =>
    store()
      .trace.recent(query)
      .map(({ callId }) => callId);
  expect(calls({ limit: 2 })).toEqual(['call-3', 'call-2']);
  expect(calls({ before: 2 })).toEqual(['call-1']);
  for (const query of [{ notable: true }, { id: 2 }, { about: 'call-2' }, { about: noticeIdIn(replacement) }])
    expect(calls(query)).toEqual(['call-2']);
  expect(calls({ session: 'sess' })).toHaveLength(3);
  for (const query of [{ session: '%' }, { project: '/other' }, { types: ['turn'] }]) expect(calls(query)).toEqual([]);
});

test('text goes with its original, and a purge takes the entries of its pack', async () => {
  const { shell, store, origin } = machine();
  await shell('npm test', noisyTestRun());
  store().trace.add({ ...origin, type: 'turn', callId: '', steps: [{ pack: 'proxy' }], reservations: [] });
  store().archive.forgetPack('hooks');
  expect(dump(store())).not.toContain('npm test');
  expect(store().trace.comparison(store().trace.recent()[1])).toEqual({});
  store().forgetPack('hooks');
  expect(store().trace.recent()).toMatchObject([{ type: 'turn' }]);
});

test('the oldest entries go, by size and by age', () => {
  const { home, origin } = machine();
  const clock = { now: Date.UTC(2026, 0, 1) };
  const limits = { keep: 'inputs', maxBytes: 20_000, maxDays: 7 };
  const store = new Store(home, { retention: () => limits, tracing: () => limits, now: () => clock.now });
  onTestFinished(() => store.db.close());
  const add = (callId, bytes) =>
    store.trace.add(
      { ...origin, type: 'prompt', callId, steps: [], reservations: [] },
      { context: randomBytes(bytes).toString('base64') },
    );
  for (let n = 0; n < 30; n++) add(`c${n}`, 4000);
  expect(store.trace.recent().map(({ callId }) => callId)).toEqual(['c29', 'c28', 'c27', 'c26', 'c25']);
  add('huge', 50_000);
  expect([store.trace.length, store.trace.textsOf(store.trace.recent()[0])]).toEqual([6, undefined]);
  clock.now += 8 * DAY;
  expect(store.trace.recent()).toEqual([]);
  add('new', 10);
  expect([store.trace.length, store.db.prepare('SELECT count(*) FROM trace_texts').pluck().get()]).toEqual([1, 1]);
});

test.skipIf(process.platform === 'win32')('a running session writes to the new file after a repair', async () => {
  const { home, shell, store } = machine();
  await shell('make', 'a line\n'.repeat(500));
  repairDatabase(home, keptStore(home), `${home.store}.aside`);
  const id = store().archive.put(Buffer.from('later'), { project: '/p', pack: 'hooks', subject: '' });
  using other = new Store(home, { retention: () => ({ maxBytes: 1e6, maxDays: 30 }) });
  expect(String(other.archive.get(id).content)).toBe('later');
});
