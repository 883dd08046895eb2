import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { listingOf } from '../../core/session/listing.ts';
import { loadTokenCounter } from '../../core/tokens/count.ts';
import { getAnswer, saveAnswer, searchAnswer } from '../../packs/memory/answers.ts';
import { databasePath } from '../../packs/memory/location.ts';
import { edit, forget, save } from '../../packs/memory/notes/changes.ts';
import { goneFiles } from '../../packs/memory/notes/files.ts';
import { tools } from '../../packs/memory/tools.ts';
import { found, memory } from './helpers.ts';

test('the tools cost at most 230 tokens', async () => {
  expect((await loadTokenCounter())(JSON.stringify(tools.map(listingOf)))).toBeLessThanOrEqual(230);
});

test('saving is listed as a write that destroys nothing', () => {
  expect(listingOf(tools.find(({ name }) => name === 'memory_save')).annotations).toMatchObject({
    readOnlyHint: false,
    destructiveHint: false,
  });
});

test('the same note is kept once, and one text under two titles twice', () => {
  const { notes } = memory();
  const { note } = save(notes, { text: 'Use pnpm', tags: ['a'] });
  const again = save(notes, { text: ' Use  pnpm\n', title: 'Tooling', tags: ['b'] });
  expect(again).toMatchObject({ existed: true, note: { id: note.id, title: 'Tooling', tags: ['a', 'b'] } });
  save(notes, { title: 'Staging port', text: '8080' });
  save(notes, { title: 'Local port', text: '8080' });
  expect(notes.list()).toHaveLength(3);
});

test('a superseded note leaves the search, hands on its pin, and is back when its successor is forgotten', () => {
  const { notes, context } = memory();
  const old = save(notes, { text: 'Port 80' }, { pin: true }).note;
  const { note } = save(notes, { text: 'Port 443' }, { supersedes: old.id });
  expect([found(notes, 'port'), note.pinned]).toEqual([['Port 443'], true]);
  expect(getAnswer(old.id, context)).toContain(`superseded by ${note.id}`);
  expect(() => save(notes, { text: 'Port 1' }, { supersedes: 'nope' })).toThrow('no note "nope"');
  forget(notes, [note]);
  expect(found(notes, 'port')).toEqual(['Port 80']);
});

test('a note that is too large or empty is refused', () => {
  const { notes } = memory();
  expect(() => save(notes, { text: 'é'.repeat(131_073) })).toThrow('larger than 256 KiB');
  expect(() => save(notes, { text: ' \n' })).toThrow('empty');
  const largest = save(notes, { text: 'é'.repeat(131_072) }).note;
  expect(notes.list().map(({ id, text }) => [id, text.length])).toEqual([[largest.id, 131_072]]);
});

test('a note is stale while a file that it names is gone', () => {
  const { notes, box, context } = memory();
  writeFileSync(join(box.project, 'build.mk'), '');
  const text = 'Edit `build.mk:12`, e.g. for Node.js/Express.js and/or v1.2, as https://example.com/a.html says.';
  const { note } = save(notes, { text });
  expect(searchAnswer('edit', context)).not.toContain('stale');
  rmSync(join(box.project, 'build.mk'));
  expect(searchAnswer('edit', context)).toContain('stale: build.mk is gone');
  expect(goneFiles(edit(notes, note.id, { kind: 'how-to' }).note, box.project)).toEqual(['build.mk']);
  expect(goneFiles(edit(notes, note.id, { text: 'See src/old.ts.' }).note, box.project)).toEqual(['src/old.ts']);
});

// Put together here, so that no scanner takes this file for a leak.
const TAIL = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8';

test('neither a secret nor a forgotten note, in any of its versions, is in any file', () => {
  const { notes, context } = memory();
  const folder = dirname(databasePath(context));
  const bytes = () =>
    readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), 'latin1'))
      .join();
  expect(saveAnswer({ text: `ghp_${TAIL}`, title: `ghp_${TAIL}` }, context)).toContain('Redacted 2 likely secrets');
  const { note } = save(notes, { text: 'zyxwvq '.repeat(3000) });
  for (let n = 0; n < 100; n++) save(notes, { text: `filler ${n}` });
  edit(notes, note.id, { text: 'qqjjxxk' });
  expect(bytes()).toContain('qqjjxxk');
  expect(forget(notes, [notes.get(note.id)])).toBe(true);
  expect(bytes()).not.toMatch(/yxwvq|qjjxxk|a1B2c3/i);
  expect(found(notes, 'filler 7')[0]).toBe('filler 7');
});

test('worktrees, clones, a move and a renamed remote are one project, and namesakes are two', () => {
  const { box, at, context } = memory();
  const path = (name) => join(box.root, name);
  const git = (dir, ...args) =>
    execaSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: path(dir) });
  const seen = (dir) => found(at(path(dir)), 'fact').sort();
  for (const dir of ['a/app', 'b/app', 'c/app']) {
    mkdirSync(path(dir), { recursive: true });
    git(dir, 'init');
    git(dir, 'commit', '--allow-empty', '-m', 'start');
  }
  const { note } = save(at(path('a/app')), { text: 'own fact' });
  save(at(path('a/app')), { text: 'user fact' }, { forUser: true });
  const both = ['own fact', 'user fact'];
  git('a/app', 'worktree', 'add', path('tree'));
  git('.', 'clone', 'a/app', 'copy');
  expect(['tree', 'copy', 'b/app'].map(seen)).toEqual([both, both, ['user fact']]);
  expect(() => getAnswer(note.id, { ...context, project: path('b/app') })).toThrow('in this project');

  git('a/app', 'remote', 'add', 'origin', 'git@example.com:Team/app.git');
  git('c/app', 'remote', 'add', 'upstream', 'https://me:pw@example.com/team/app/');
  expect(['a/app', 'c/app'].map(seen)).toEqual([both, both]);
  git('a/app', 'remote', 'set-url', 'origin', 'ssh://git@example.com:22/team/renamed');
  renameSync(path('a/app'), path('moved'));
  expect(['moved', 'b/app'].map(seen)).toEqual([both, ['user fact']]);
});

test("outside git a subfolder finds its parent's notes, and an empty answer says where it looked", () => {
  const { box, at, context } = memory();
  const [top, sub, beside] = ['plain', 'plain/a/b', 'plainer'].map((name) => join(box.root, name));
  for (const folder of [sub, beside]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(top, 'deploy.sh'), '');
  const { note } = save(at(top), { text: 'Ship with deploy.sh' });
  const answerIn = (project, query) => searchAnswer(query, { ...context, project });
  expect(answerIn(sub, 'ship')).toBe(`${note.id} Ship with deploy.sh [in path:${top}]`);
  expect(answerIn(beside, 'ship')).toBe(
    `No notes match these words. Looked in 0 notes of ${beside} and the user. Left out: 1 of other projects.`,
  );
  save(at(sub), { text: 'Ship with make' }, { supersedes: note.id });
  expect(found(at(top), 'ship')).toEqual(['Ship with make']);
});
