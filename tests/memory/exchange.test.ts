import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { asJsonLines, exportOf, writeMarkdownFolder } from '../../packs/memory/exchange/export.ts';
import { importEntries } from '../../packs/memory/exchange/import.ts';
import { entriesAt, entriesIn } from '../../packs/memory/exchange/read.ts';
import { edit, save } from '../../packs/memory/notes/changes.ts';
import { found, memory } from './helpers.ts';

const load = (notes, content, options?) => importEntries(notes, entriesIn(Buffer.from(content)), options);
const dump = (notes, all = false) => asJsonLines(exportOf(notes, all));

function filled() {
  const source = memory();
  const first = {
    title: 'a: "b" #c',
    text: '---\nx: 1\n---\r\n  缓存\u2028\n\n',
    kind: 'decision',
    tags: ['x,y', '1'],
    source: 's',
  };
  const { note } = save(source.notes, first, { pin: true });
  save(source.notes, { text: 'Newer, with password=swordfish' }, { supersedes: note.id });
  save(source.notes, { text: 'Mine' }, { forUser: true });
  return { ...source, note };
}

test('JSONL and Markdown round-trip to another machine, and a second import adds nothing', () => {
  const { notes, box } = filled();
  const exported = dump(notes);
  writeMarkdownFolder(exportOf(notes, false), join(box.root, 'out'));
  for (const entries of [entriesIn(Buffer.from(exported)), entriesAt(join(box.root, 'out'))]) {
    const target = memory().notes;
    expect(importEntries(target, entries)).toMatchObject({ imported: 3, redacted: [], ignoredKeys: [] });
    expect(importEntries(target, entries)).toMatchObject({ imported: 0, updated: 0, duplicates: 3 });
    expect(dump(target)).toBe(exported);
  }
});

test('an export of all projects keeps each note in its own, and one of a project can be copied to another', () => {
  const { notes, at, box } = filled();
  const target = memory().notes;
  load(target, dump(notes, true));
  expect([dump(target, true), found(target, 'newer')]).toEqual([dump(notes, true), []]);
  const sibling = at(box.home);
  expect([load(sibling, dump(notes)).imported, load(sibling, dump(notes)).imported]).toEqual([2, 0]);
  expect([found(sibling, '缓存 newer').length, found(notes, 'newer').length]).toEqual([1, 1]);
});

test('the later version of a note wins, and foreign ids that collide lose nothing', () => {
  const { notes } = memory();
  const row = (text, updated) => JSON.stringify({ id: 'n1', text, created: '2020-01-01', updated });
  load(notes, row('one', '2020-01-01'));
  expect(load(notes, row('two', '2021-01-01')).updated).toBe(1);
  edit(notes, 'n1', { text: 'three' });
  load(notes, row('two', '2021-01-01'));
  load(notes, '{"id":"n1","text":"other"}');
  expect(
    notes
      .list()
      .map(({ text }) => text)
      .sort(),
  ).toEqual(['other', 'three']);
});

const LINES = '{"Title":"A","TEXT":"é one"}\r\n\r\n{"title":2,"content":"two","tags":"x, y","kind":null}\r\n';
test.each([
  ['a BOM', `\uFEFF${LINES}`],
  ['UTF-16', Buffer.from(`\uFEFF${LINES}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${LINES}`, 'utf16le').swap16()],
  ['an array', `[\n${LINES.trim().replace('\r\n\r\n', ',\n')}\n]`],
])('import takes %s', (_, content) => {
  const { notes } = memory();
  load(notes, content);
  expect(notes.list().reverse()).toMatchObject([
    { title: 'A', text: 'é one' },
    { title: '2', text: 'two', tags: ['x', 'y'] },
  ]);
});

test('bad rows are named by line, and nothing is imported unless they may be skipped', () => {
  const { notes } = memory();
  const content = [
    '{"text":"good"}',
    '',
    '{"text":',
    '{"title":"t"}',
    '7',
    JSON.stringify({ text: 'x'.repeat(300_000) }),
  ].join('\n');
  expect(() => load(notes, content)).toThrow(
    /line 3: it is not JSON.*line 4: text: it is missing.*line 5.*line 6: text: it is larger/s,
  );
  expect(() => load(notes, '[\n{"text":"a"},\n{"text":1}\n]')).toThrow('line 3 (item 2): text');
  expect(() => load(notes, '[\n{"text":"a"}\n{"text":"b"}\n]')).toThrow('line 3: the JSON array is broken');
  expect(() => load(notes, Buffer.from('{"text":"a"}\n{"text":"é"}', 'latin1'))).toThrow('from line 2');
  expect(load(notes, content, { skipBad: true, dryRun: true }).imported).toBe(1);
  expect(notes.list()).toEqual([]);
  expect(load(notes, content, { skipBad: true }).skipped).toHaveLength(4);
  expect(found(notes, 'good')).toEqual(['good']);
});

test("a folder of a host's own notes is imported", () => {
  const { notes, box } = memory();
  box.write('notes/a.md', '---\nname: Real database\ndescription: No mocks\ntype: feedback\n---\n\nThey hid a bug.\n');
  box.write('notes/deep/b.md', '# Ports\n\n8443\n');
  box.write('notes/c.md', '---\ndescription: not: yaml\n---\nBody');
  box.write('notes/skipped.txt', 'x');
  importEntries(notes, entriesAt(join(box.home, 'notes')));
  expect(notes.list().sort((a, b) => a.source.localeCompare(b.source))).toMatchObject([
    { title: 'Real database', kind: 'feedback', text: 'No mocks\n\nThey hid a bug.', source: 'a.md' },
    { title: 'c', text: '---\ndescription: not: yaml\n---\nBody' },
    { title: 'Ports', text: '# Ports\n\n8443', source: 'deep/b.md' },
  ]);
});

test('a linked folder of notes is read once, even where links lead in a circle', () => {
  const { box } = memory();
  box.write('notes/a.md', 'One');
  box.write('shared/b.md', 'Two');
  symlinkSync(join(box.home, 'shared'), join(box.home, 'notes/team'), 'junction');
  symlinkSync(join(box.home, 'notes'), join(box.home, 'shared/back'), 'junction');
  expect(entriesAt(join(box.home, 'notes'))).toHaveLength(2);
});
