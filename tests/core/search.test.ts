import { expect, onTestFinished, test } from 'vitest';
import { historyOf } from '../../core/kernel/messages.ts';
import { withNotice } from '../../core/kernel/notice.ts';
import { expandTool } from '../../core/session/expand-tool.ts';
import { searchAnswer } from '../../core/session/search-answer.ts';
import { sha256Of } from '../../core/store/archive.ts';
import { openDatabase } from '../../core/store/database.ts';
import { additions, migrations } from '../../core/store/migrations.ts';
import { SEARCH_LIMITS, searchArchive } from '../../core/store/search.ts';
import { noteSearcher } from '../../core/store/searchers.ts';
import { Store } from '../../core/store/store.ts';
import { Home } from '../../core/system/home.ts';
import { resultOf } from '../../engines/serve/results.ts';
import { archiveForSummary } from '../../packs/compact/decide.ts';
import { output, used, user } from '../compact/histories.ts';
import { PNG } from '../harness/samples.ts';
import { Sandbox } from '../harness/sandbox.ts';

const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line} ${n}\n`).join('');

function archive(box = Sandbox.create()) {
  const home = new Home(box.dataDir);
  const clock = { now: Date.now() };
  const store = new Store(home, { retention: () => ({ maxBytes: 1e8, maxDays: 30 }), now: () => clock.now++ });
  onTestFinished(() => store.db.close());
  const { project } = box;
  const put = (content, { session = 's', ...owner } = {}) =>
    store.archive.put(Buffer.from(content), {
      project,
      pack: 'compact',
      subject: '',
      origin: { host: 'claude', session },
      ...owner,
    });
  const search = (query, more, limits) => searchArchive(home, store, { query, project, ...more }, limits);
  const found = async (query, more) => (await search(query, more)).hits.map(({ id }) => id);
  const call = (input, more) => expandTool.call(input, { home, project, store: () => store, ...more });
  return { box, home, store, clock, project, put, search, found, call };
}

test('a hit gives the id, the line and whole lines around the match', async () => {
  const { put, call } = archive();
  const id = put(`${lines(500, 'passed case')}Error: connection refused on port 5433\n${lines(500, 'skipped case')}`, {
    subject: 'npm test',
  });
  const answer = await call({ query: 'Refused connections' }, { session: 's' });
  const [, line, first] = /\[expand \w+, line (\d+), npm test\]\n(.*)/.exec(answer);
  expect(answer).toContain(`searched 1 original archived in this conversation: 1 matched.]\n\n[expand ${id},`);
  expect(answer).toContain('\nError: connection refused on port 5433\n');
  expect(await call({ id, lines: line })).toBe(`${first}\n`);
});

test('rare words, words that stand together and the exact phrase rank first, and the newest among equals', async () => {
  const { put, found } = archive();
  const phrase = put(`${lines(50, 'a')}the retry limit is 7\n`);
  const together = put(`${lines(50, 'b')}limit for each retry\n`);
  const apart = put(`retry\n${lines(200, 'c')}limit\n`);
  const common = put(lines(2000, 'limit reached'));
  const ranked = await found('what is the retry limit');
  expect(ranked.slice(0, 2).toSorted()).toEqual([phrase, together].toSorted());
  expect(await found('retry limit')).toEqual(expect.not.arrayContaining([common]));
  expect((await found('retry limit')).slice(0, 2)).toEqual([phrase, together]);
  expect(ranked[2]).toBe(apart);
  const [older, newer] = ['walrus 1', 'walrus 2'].map((text) => put(text));
  expect(await found('walrus')).toEqual([newer, older]);
});

test.each([
  ['retries', 'const maxRetryCount = 3'],
  ['src/tax/rates.ts', 'at round (/app/src/tax/rates.ts:10:4)'],
  ['"E0502"', 'error[E0502]: cannot borrow'],
  ['=>', 'items.map((x) => x)'],
  ['a(b[', 'call a(b[0])'],
  ['数据库连接', '错误：无法建立数据库的连接'],
  ['CAFÉ', 'the cafe\u0301 is closed'],
  ['istanbul', 'İİİ İSTANBUL'],
])('%s finds %s', async (query, text) => {
  const { put, search } = archive();
  put('something else altogether');
  const id = put(text);
  expect((await search(query)).hits).toMatchObject([{ id, excerpt: text.normalize() }]);
});

test('a long line is cut around the match, and equal passages come once', async () => {
  const { put, search } = archive();
  for (const end of ['1', '2']) put(`${'😀'.repeat(5000)} needle ${'😀'.repeat(5000)}${end}`);
  const { hits, matched } = await search('needle');
  expect([matched, hits.length, hits[0].excerpt.isWellFormed()]).toEqual([2, 1, true]);
  expect(hits[0].excerpt).toMatch(/^….{20,100} needle .{20,200}…$/u);
});

test("a search never reads another project's text, whatever names it", async () => {
  const { box, put, found, call } = archive();
  const theirs = put('walrus of theirs', { project: '/other' });
  const stretch = put(withNotice('', 'a result', theirs));
  const transcript = box.write('chat.jsonl', withNotice('', 'a result', theirs));
  for (const scope of [{}, { id: stretch }, { conversation: { session: 's', transcript } }])
    expect(await found('walrus', scope)).toEqual([]);
  await expect(call({ id: theirs, query: 'walrus' })).rejects.toThrow('in this project');
});

test('a known conversation is searched alone, with what a fork has from its parent', async () => {
  const { box, store, clock, project, put, call } = archive();
  const [own, others, parents] = ['fork', 'other', 'parent'].map((session) => put(`walrus in ${session}`, { session }));
  const stretch = put(withNotice('', 'a result', parents), { session: 'parent' });
  const transcript = box.write('fork.jsonl', withNotice('', 'work', stretch));
  const idsOf = async (input) => [...(await call(input)).matchAll(/\[expand (\w+)/g)].map(([, id]) => id);
  noteSearcher(store, { host: 'claude', session: 'fork', project, transcript }, 'walrus');
  expect(await idsOf({ query: 'walrus' })).toEqual([own, parents]);
  expect(await idsOf({ query: 'walrus', id: stretch })).toEqual([parents]);
  clock.now += 120_000;
  expect((await idsOf({ query: 'walrus' })).toSorted()).toEqual([own, others, parents].toSorted());
  expect(await call({ query: 'walrus' })).toContain(
    'in this project: 3 matched. They may be from other conversations.',
  );
});

test('an empty answer says where it looked, and a partial one which words it lacks', async () => {
  const { put, call } = archive();
  put('the walrus');
  expect(await call({ query: 'the otter' })).toMatch(
    /^\[toolkit: searched 1 original archived in this project: none matched\./,
  );
  expect(await call({ query: 'otter' }, { session: 'new' })).toContain('0 originals archived in this conversation');
  put(await call({ query: 'walrus otter' }));
  expect(await call({ query: 'walrus otter' })).toMatch(/1 matched\. Not found at all: otter\./);
});

test('a large archive is read from its newest up to a limit, and the answer stays small', async () => {
  const { project, put, search, call } = archive();
  const ids = Array.from({ length: 40 }, (_, n) => put(lines(1000, `walrus ${n}`), { subject: 'x'.repeat(5000) }));
  expect((await call({ query: 'walrus '.repeat(50_000) })).length).toBeLessThan(5000);
  const bySize = await search('walrus', {}, { ...SEARCH_LIMITS, bytes: 30_000 });
  expect(bySize).toMatchObject({ searched: 3, unread: 37 });
  expect(bySize.hits[0].id).toBe(ids.at(-1));
  expect(searchAnswer({ project }, bySize)).toContain('37 older originals unread');
  expect(await search('walrus', {}, { ...SEARCH_LIMITS, ms: 0 })).toMatchObject({ searched: 1, unread: 39 });
});

test('what has expired or is damaged is passed over', async () => {
  const { store, put, found } = archive();
  const [expired, damaged, kept] = ['walrus 1', 'walrus 2', 'walrus 3'].map((text) => put(text));
  store.archive.expire([expired], Infinity);
  store.db.prepare("UPDATE original_bodies SET deflated = x'00' WHERE id = ?").run(damaged);
  expect(await found('walrus')).toEqual([kept]);
});

test('empty fields count as absent, and a call with neither id nor query is told so', async () => {
  const { put, call } = archive();
  const id = put('one walrus', { subject: 'cat zoo.txt' });
  expect(await call({ id, query: '', lines: '', grep: '' })).toBe('one walrus');
  expect(await call({ id: 'cat zoo.txt' }, { session: 's' })).toBe('one walrus');
  expect(await call({ id: '', grep: 'walrus|otter' })).toContain(`[expand ${id}`);
  await expect(call({ query: ' ' })).rejects.toThrow('Give an id');
});

test('an image comes back as an image and a PDF as a document, but text that starts like one as text', async () => {
  const { put, call, found } = archive();
  const pdf = Buffer.from('%PDF-1.7\n%\xe2\xe3', 'latin1');
  const [image, document, text] = [put(PNG, { subject: 'image/png' }), put(pdf), put('GIF89a is a format')];
  const contentOf = async (id) => resultOf(await call({ id })).content;
  expect(await contentOf(image)).toEqual([{ type: 'image', mimeType: 'image/png', data: PNG.toString('base64') }]);
  expect(await contentOf(document)).toMatchObject([
    { resource: { mimeType: 'application/pdf', blob: pdf.toString('base64') } },
  ]);
  expect(await contentOf(text)).toEqual([{ type: 'text', text: 'GIF89a is a format' }]);
  expect([await found('image'), await found('IHDR')]).toEqual([[image], []]);
});

test('an older toolkit opens the database, and what it deletes leaves no row of ours', () => {
  const { home, store, put } = archive();
  put('walrus');
  const { traces, original_conversations } = additions;
  const older = openDatabase(home, home.store, {
    migrations: migrations.slice(0, 4),
    additions: { traces, original_conversations },
  });
  older.exec('DELETE FROM originals').close();
  expect(store.db.prepare('SELECT * FROM original_sessions').all()).toEqual([]);
});

test('the command searches the project that it is run in, and prints an image as it is', async () => {
  const { box, put } = archive();
  const [id, image] = [put('one walrus'), put(PNG)];
  put('walrus of theirs', { project: '/other' });
  expect(await box.json(['expand', '--query', 'walrus'])).toMatchObject({
    exitCode: 0,
    hits: [{ id, line: 1, excerpt: 'one walrus' }],
  });
  expect((await box.toolkit(['expand', '--query', 'walrus', '--session', 'other'])).stdout).toContain('none matched');
  expect(Buffer.from((await box.toolkit(['expand', image], { encoding: 'buffer' })).stdout)).toEqual(PNG);
  expect((await box.toolkit(['expand'])).exitCode).toBe(2);
});

test("a command's name gives this conversation's run of it, or else says that it may be another's", async () => {
  const { store, project, put, call } = archive();
  put('1 failed', { subject: 'npm test', session: 'a' });
  put('all passed', { subject: 'npm test', session: 'b' });
  expect(await call({ id: 'npm test' })).toMatch(/^all passed\n.*may be from another conversation/);
  await expect(call({ id: 'npm test' }, { session: 'c' })).rejects.toThrow('Nothing is archived');
  noteSearcher(store, { host: 'claude', session: 'a', project }, 'npm test');
  expect(await call({ id: 'npm test' })).toBe('1 failed');
});

test("a path gives the file as it was read, and not a folded edit's input or result", async () => {
  const { put, call } = archive();
  const file_path = '/app/a.ts';
  const messages = [
    user('Go.'),
    ...used('Read', { file_path }, output('as read')),
    ...used('Edit', { file_path, new_string: output('new') }, output('edited')),
  ];
  const { omissions } = archiveForSummary({ messages, ...historyOf(messages) }, { idOf: sha256Of }, '');
  for (const { content, subject } of omissions) put(content, { subject });
  expect(await call({ id: 'a.ts' }, { session: 's' })).toBe(output('as read'));
});
