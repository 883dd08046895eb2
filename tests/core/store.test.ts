import { mkdtempSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { expandTool } from '../../core/session/expand-tool.ts';
import { openDatabase } from '../../core/store/database.ts';
import { expand } from '../../core/store/expand.ts';
import { migrations } from '../../core/store/migrations.ts';
import { Store } from '../../core/store/store.ts';
import { Home } from '../../core/system/home.ts';
import { hosts } from '../../hosts/registry.ts';

const owner = { project: '/a', pack: 'hooks', subject: 'make' };
const newHome = () => new Home(mkdtempSync(join(tmpdir(), 'data-')));

function newStore(retention = { maxBytes: 1e6, maxDays: 30 }) {
  const home = newHome();
  const clock = { now: Date.UTC(2026, 0, 1) };
  const store = new Store(home, { retention: () => retention, now: () => clock.now });
  onTestFinished(() => store.db.close());
  return { home, store, archive: store.archive, clock };
}

test('any bytes come back as they went in, and equal content is stored once', async () => {
  const { archive } = newStore();
  await fc.assert(
    fc.property(fc.uint8Array(), (bytes) => {
      const id = archive.put(Buffer.from(bytes), owner);
      const size = archive.storedBytes;
      expect(archive.put(Buffer.from(bytes), owner)).toBe(id);
      expect(archive.storedBytes).toBe(size);
      expect(archive.get(id).content.equals(bytes)).toBe(true);
    }),
  );
});

test('a project sees only its own originals', async () => {
  const { store, archive } = newStore();
  const id = archive.put(Buffer.from('secret'), owner);
  await expect(expand(store, { id, project: '/b' })).rejects.toThrow('Nothing is archived');
  expect(String(await expand(store, { id, project: '/a' }))).toBe('secret');
});

test('lines and patterns select from the original', async () => {
  const { store, archive } = newStore();
  const id = archive.put(Buffer.from(`one\r\ntwo\nthree\n${'a'.repeat(5000)}!`), owner);
  const part = async (request) => String(await expand(store, { id, ...request }));
  expect(await part({ lines: '1-2' })).toBe('one\r\ntwo\n');
  expect(await part({ lines: '2-', grep: 'e$' })).toBe('3:three\n');
  expect(await part({ grep: '^(a+)+$' })).toBe('');
  await expect(part({ lines: '3-1' })).rejects.toThrow('not a range');
  await expect(part({ lines: '9' })).rejects.toThrow('only 4 lines');
  await expect(part({ grep: '(' })).rejects.toThrow('not a valid pattern');
});

test("purging a pack leaves none of its text in the file, and keeps another's", () => {
  const { home, store, archive } = newStore();
  const shared = archive.put(Buffer.from('shared'), { ...owner, pack: 'other' });
  archive.put(Buffer.from('shared'), owner);
  const own = archive.put(Buffer.from('own'), { ...owner, subject: 'export TOKEN=hunter2' });
  store.forgetPack('hooks');
  expect([shared, own].map((id) => archive.get(id).state)).toEqual(['found', 'unknown']);
  expect(readFileSync(home.store).includes('hunter2')).toBe(false);
});

test('migrations run in order and keep the data, and a newer schema is refused untouched', () => {
  const home = newHome();
  const path = join(home.ensure('data'), 'test.db');
  const first = ["CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')"];
  openDatabase(home, path, { migrations: first }).close();
  const db = openDatabase(home, path, { migrations: [...first, 'ALTER TABLE notes ADD pinned DEFAULT 0'] });
  expect(db.prepare('SELECT * FROM notes').all()).toEqual([{ text: 'kept', pinned: 0 }]);
  expect(db.pragma('journal_mode', { simple: true })).toBe('wal');
  db.close();

  const bytes = readFileSync(path);
  expect(() => openDatabase(home, path, { migrations: first })).toThrow('has schema 2, and this toolkit knows up to 1');
  expect(readFileSync(path).equals(bytes)).toBe(true);
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('a toolkit from before the trace keeps using the database, and the trace is whole when it comes back', () => {
  const { home, store, archive } = newStore();
  const id = archive.put(Buffer.from('kept'), owner);
  store.db.exec("INSERT INTO traces VALUES (1, 0, 0, 'prompt', 'claude', 's', '/a', '', NULL, '{}')");
  store.db.close();

  const older = openDatabase(home, home.store, { migrations: migrations.slice(0, 4) });
  expect(older.prepare('SELECT id FROM originals').pluck().all()).toEqual([id]);
  older.close();

  using newer = new Store(home, { retention: () => ({ maxBytes: 1e6, maxDays: 30 }) });
  expect(newer.db.prepare('SELECT session FROM traces').pluck().all()).toEqual(['s']);
});

test('under OpenCode, expand answers in parts that the host leaves uncut, and they add up to the original', async () => {
  const { store, archive } = newStore();
  const original = `${'short\n'.repeat(4500)}${'é'.repeat(60_000)}`;
  const id = archive.put(Buffer.from(original), owner);
  let [joined, offset] = ['', 0];
  while (!Number.isNaN(offset)) {
    const answer = await expandTool.call(
      { id, offset },
      { store: () => store, project: '/a', answerRoom: hosts.opencode.capabilities.answerRoom },
    );
    expect([Buffer.byteLength(answer) <= 50 * 1024, answer.split('\n').length <= 2000]).toEqual([true, true]);
    const [page, next] = answer.split(/\n\[toolkit: .* offset (\d+)\]$/);
    [joined, offset] = [joined + page, Number(next)];
  }
  expect(joined).toBe(original);
});
