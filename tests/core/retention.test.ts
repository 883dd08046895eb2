import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateRawSync, zstdCompressSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withNotice } from '../../core/kernel/notice.ts';
import { connect } from '../../core/store/database.ts';
import { expand } from '../../core/store/expand.ts';
import { Store } from '../../core/store/store.ts';
import { Home } from '../../core/system/home.ts';
import { sweepArchive } from '../../engines/retention/sweep.ts';
import { Sandbox } from '../harness/sandbox.ts';

const DAY = 86_400_000;
const owner = { project: '/a', pack: 'hooks', subject: 'make' };
const row = (id) => `${JSON.stringify({ text: withNotice('ok', '9 lines', id) })}\n`;

function machine(limits = {}) {
  const box = Sandbox.create();
  vi.stubEnv('HOME', box.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const home = new Home(box.dataDir);
  const clock = { now: Date.UTC(2026, 0, 1) };
  const retention = () => ({ maxBytes: 1e6, maxDays: 30, ...limits });
  const store = new Store(home, { retention, now: () => clock.now });
  onTestFinished(() => store.db.close());
  /** Archives as dispatch does, with the row that says which host was given the id. */
  const put = (content, origin = { host: 'claude' }) => {
    const archiveId = store.archive.put(Buffer.from(content), { ...owner, origin });
    const step = { pack: 'hooks', feature: 'filter', action: 'replace', reason: '', bytesBefore: 1, bytesAfter: 1 };
    const event = { type: 'prompt', origin: { session: 's', project: '/a', ...origin } };
    store.measurements.recordDecisions(event, [{ ...step, archiveId, micros: 0 }]);
    return archiveId;
  };
  const sweepAfter = (days, env = {}) => {
    clock.now += days * DAY;
    return sweepArchive(home, store, env);
  };
  const stateOf = (id) => store.archive.get(id).state;
  return { box, home, store, clock, put, sweepAfter, stateOf };
}

test('an original that nothing points at expires after its last use, and can be archived again', async () => {
  const { store, put, sweepAfter, stateOf } = machine();
  const [used, unused] = ['used', 'unused'].map((text) => put(text));
  expect(await sweepAfter(20)).toBe(0);
  store.archive.touch(used);
  expect(await sweepAfter(20)).toBe(1);
  const error = await expand(store, { id: unused }).catch((thrown) => thrown);
  expect(error.message).toContain('expired from the archive on 2026-02-10');
  expect(error.next).not.toMatch(/again/);
  expect([stateOf(used), stateOf(put('unused'))]).toEqual(['found', 'found']);
});

test('it stays for as long as the file that the hook named, wherever that is', async () => {
  const { box, put, sweepAfter, stateOf } = machine();
  const transcript = box.write('elsewhere/s.jsonl', '');
  const id = put('kept', { host: 'claude', transcript });
  expect([await sweepAfter(400), stateOf(id)]).toEqual([0, 'found']);
  rmSync(transcript);
  expect([await sweepAfter(1), stateOf(id)]).toEqual([1, 'expired']);
});

test.each([
  ['a fork in Claude Code', '.claude/projects/p/fork.jsonl', row],
  ["a subagent's file", '.claude/projects/p/s/subagents/agent-1.jsonl', row],
  ['a rollout', '.codex/sessions/2026/01/01/rollout.jsonl', row],
  ['a compressed rollout', '.codex/archived_sessions/rollout.jsonl.zst', (id) => zstdCompressSync(row(id))],
  ["Gemini CLI's chat", '.gemini/tmp/p/chats/session.json', row],
  ['a notice across two chunks', '.claude/projects/p/s.jsonl', (id) => `${'x'.repeat(65_536 - 12)}expand ${id}]`],
])('it stays for %s, which no hook named', async (_, path, contentFor) => {
  const { box, put, sweepAfter, stateOf } = machine();
  const [id, other] = [put('kept', { host: 'cli' }), put('other', { host: 'cli' })];
  const file = box.write(path, contentFor(id));
  await sweepAfter(90);
  expect([id, other].map(stateOf)).toEqual(['found', 'expired']);
  rmSync(file);
  expect(await sweepAfter(1)).toBe(1);
});

test('it follows a rollout that Codex archived, under a CODEX_HOME that the sweep is not given', async () => {
  const { box, put, sweepAfter, stateOf } = machine();
  const transcript = join(box.home, 'moved/sessions/2026/01/01/rollout.jsonl');
  const id = put('kept', { host: 'codex', transcript });
  box.write('moved/sessions/2026/01/01/rollout.jsonl', row(id));
  mkdirSync(join(box.home, 'moved/archived_sessions'));
  renameSync(transcript, join(box.home, 'moved/archived_sessions/rollout.jsonl'));
  expect([await sweepAfter(90), stateOf(id)]).toEqual([0, 'found']);
});

test("it stays for a session in OpenCode's database, also once its folder is no longer named", async () => {
  const { box, home, put, sweepAfter } = machine();
  const id = put('kept', { host: 'opencode' });
  const path = join(box.home, 'xdg/opencode/opencode.db');
  mkdirSync(dirname(path), { recursive: true });
  const db = connect(home, path).exec('CREATE TABLE part (data TEXT)');
  onTestFinished(() => void db.close());
  db.prepare('INSERT INTO part VALUES (?)').run('x'.repeat(9000) + row(id));
  await sweepAfter(0, { XDG_DATA_HOME: join(box.home, 'xdg') });
  expect(await sweepAfter(90)).toBe(0);
  db.exec('DELETE FROM part');
  expect(await sweepAfter(1)).toBe(1);
});

test('nothing goes while conversations cannot be read, nor for a host whose conversations we cannot see', async () => {
  const { box, put, sweepAfter, stateOf } = machine();
  const ids = [put('one', { host: 'cursor' }), put('two')];
  const unreadable = box.write('.local/share/opencode/opencode.db', 'no database, but long enough to be read as one');
  await expect(sweepAfter(90)).rejects.toThrow(unreadable);
  expect(ids.map(stateOf)).toEqual(['found', 'found']);
  rmSync(unreadable);
  await sweepAfter(1);
  expect(ids.map(stateOf)).toEqual(['found', 'expired']);
});

test('a full archive takes no more, and makes room only from conversations that are gone', async () => {
  const { box, store, put, sweepAfter, stateOf } = machine({ maxBytes: 3200 });
  const [kept, gone] = ['kept', 'gone'].map((name) => ({ host: 'claude', transcript: box.write(name, '') }));
  const ids = [kept, { host: 'cli' }, gone].map((origin) => put(randomBytes(1000), origin));
  expect(() => put(randomBytes(1000))).toThrow('the archive is full');
  expect(await sweepAfter(2)).toBe(0);
  rmSync(gone.transcript);
  await sweepAfter(1);
  expect(ids.map(stateOf)).toEqual(['found', 'found', 'expired']);
  expect(stateOf(put(randomBytes(1000)))).toBe('found');
  expect(stateOf(store.archive.put(randomBytes(1000), { ...owner, isOwed: true }))).toBe('found');
  expect(() => put(randomBytes(4000))).toThrow('larger than the whole archive');
});

test('with keep_resumable off, the age limit holds whatever points at an original', async () => {
  const { box, clock, put, sweepAfter, stateOf } = machine({ keepsResumable: false });
  const id = put('secret', { host: 'claude', transcript: box.write('s.jsonl', '') });
  clock.now += 31 * DAY;
  expect([stateOf(id), await sweepAfter(0)]).toEqual(['expired', 1]);
});

test.each([
  ['other text', deflateRawSync('the tests passed')],
  ['bytes that do not inflate', Buffer.from('ffffffff', 'hex')],
])('expand refuses an original that was changed to %s, and storing it again mends it', async (_, deflated) => {
  const { store, put } = machine();
  const id = put('the tests failed');
  store.db.prepare('UPDATE original_bodies SET deflated = ?').run(deflated);
  await expect(expand(store, { id })).rejects.toThrow('does not match its digest');
  await expect(expand(store, { id, grep: 'tests' })).rejects.toThrow('does not match its digest');
  expect(String(await expand(store, { id: put('the tests failed') }))).toBe('the tests failed');
});

test('from the binary: at the size limit results pass whole, old ids still expand, and status says so', async () => {
  const box = Sandbox.create();
  await box.install('hooks', '--host', 'claude');
  writeFileSync(join(box.dataDir, 'config.toml'), 'archive.max_mb = 0.002\n');
  const outputs = [1, 2].map(() => `${randomBytes(1200).toString('hex')}\n${'the same line again\n'.repeat(500)}`);
  const filter = async (input) => (await box.toolkit(['filter', '--command', 'make'], { input })).stdout;
  const [, id] = /expand (\w+)\]/.exec(await filter(outputs[0]));
  expect(await filter(outputs[1])).toBe(outputs[1]);
  expect((await box.toolkit(['expand', id])).stdout).toBe(outputs[0]);
  expect(await box.status()).toMatchObject({ state: 'degraded', reason: expect.stringContaining('archive is full') });
  writeFileSync(join(box.dataDir, 'config.toml'), '');
  expect((await box.status()).state).toBe('working');
});

test('what only a folded stretch names stays for as long as the stretch does', async () => {
  const { box, store, put, sweepAfter, stateOf } = machine();
  const raw = put('the whole output');
  const [shortened, other] = [put(withNotice('ok', '9 lines', raw)), put('nothing names this')];
  const stretch = store.archive.put(Buffer.from(withNotice('', '80 bytes', shortened)), {
    ...owner,
    subject: 'folded: go',
  });
  box.write('.claude/projects/a/fork.jsonl', row(stretch));
  expect(await sweepAfter(31)).toBe(1);
  expect([stretch, shortened, raw, other].map(stateOf)).toEqual(['found', 'found', 'found', 'expired']);
  rmSync(join(box.home, '.claude/projects/a/fork.jsonl'));
  expect(await sweepAfter(1)).toBe(3);
});
