// Each page of a database is damaged in turn.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { wasReplaced } from '../../core/store/database.ts';
import { damageIn } from '../../core/store/kept-database.ts';
import { keptStore } from '../../core/store/kept-store.ts';
import { repairDatabase } from '../../core/store/repair.ts';
import { Store } from '../../core/store/store.ts';
import { Home } from '../../core/system/home.ts';
import { rescueNotes } from '../../packs/memory/exchange/rescue.ts';
import { Notes } from '../../packs/memory/notes/notes.ts';
import { keptNotes } from '../../packs/memory/repair.ts';

const PAGE = 4096;
const newHome = () => new Home(mkdtempSync(join(tmpdir(), 'data-')));
const retention = () => ({ maxBytes: 1e9, maxDays: 30 });

/** For each page in use, how many rows of `table` have bytes in it. */
function rowsByPage(db, table) {
  const pages = db.prepare('SELECT pageno, name, pagetype, ncell FROM dbstat').all();
  const rowsIn = ({ name, pagetype, ncell }) =>
    name === table ? { leaf: ncell, overflow: 1, internal: 0 }[pagetype] : 0;
  return pages.map((page) => [page.pageno, rowsIn(page)]);
}

const withPage = (file, page, fill) => Buffer.from(file).fill(fill, (page - 1) * PAGE, page * PAGE);

test.each([0, 0xa5])('a page of the notes filled with %i costs only the notes in it', (fill) => {
  const home = newHome();
  const place = { home, project: home.root };
  const texts = Array.from({ length: 24 }, (_, n) => `note ${n} ${'lorem ipsum '.repeat(n % 8 === 0 ? 800 : 40)}`);
  const blank = { project: '', title: 't', kind: '', source: '', tags: [], files: [], pinned: false };
  const notes = new Notes(place, { create: true });
  notes.writing(() => {
    for (const [n, text] of texts.entries()) notes.put({ ...blank, id: `id${n}`, text, created: n, updated: n });
  });
  const pages = rowsByPage(notes.db, 'notes');
  notes[Symbol.dispose]();
  const kept = keptNotes(home);
  const sound = readFileSync(kept.path);
  expect(rescueNotes(place)).toBeUndefined();

  for (const [page, rows] of pages) {
    const damaged = withPage(sound, page, fill);
    writeFileSync(kept.path, damaged);
    const { db, lost } = rescueNotes(place);
    using rescued = new Notes(place, { db });
    const found = rescued.list().map(({ text }) => text);
    expect(texts, `page ${page}`).toEqual(expect.arrayContaining(found));
    expect([found.length, lost ?? rows], `page ${page}`).toEqual([texts.length - rows, rows]);
    expect(readFileSync(kept.path).equals(damaged)).toBe(true);
  }
});

test('a repair of the archive loses only the originals in the damaged page, and leaves a sound database', () => {
  const home = newHome();
  const contents = Array.from({ length: 12 }, (_, n) => randomBytes(n % 6 === 0 ? 9000 : 900));
  const store = new Store(home, { retention });
  const ids = contents.map((content) => {
    const archiveId = store.archive.put(content, { project: '/a', pack: 'hooks', subject: 'make' });
    const step = { pack: 'hooks', feature: 'f', action: 'replace', reason: '', bytesBefore: 1, bytesAfter: 1 };
    const event = { type: 'prompt', origin: { host: 'claude', session: 's', project: '/a' } };
    store.measurements.recordDecisions(event, [{ ...step, archiveId, micros: 0 }]);
    return archiveId;
  });
  const pages = rowsByPage(store.db, 'original_bodies');
  store[Symbol.dispose]();
  const kept = keptStore(home);
  const sound = readFileSync(kept.path);

  for (const [page, rows] of pages) {
    const damaged = withPage(sound, page, 0xa5);
    writeFileSync(kept.path, damaged);
    expect(damageIn(home, kept, false), `page ${page}`).toBeTruthy();
    repairDatabase(home, kept, `${kept.path}.aside`);
    expect(damageIn(home, kept, true), `page ${page}`).toBeUndefined();
    expect(readFileSync(`${kept.path}.aside`).equals(damaged)).toBe(true);
    using repaired = new Store(home, { retention });
    const whole = ids.filter((id, n) => repaired.archive.get(id, '/a').content?.equals(contents[n]));
    expect(whole.length, `page ${page}`).toBe(ids.length - rows);
  }
});

test.skipIf(process.platform === 'win32')(
  'a process that has the old file open can tell, and its close harms nothing',
  () => {
    const home = newHome();
    const owner = { project: '/a', pack: 'hooks', subject: '' };
    const old = new Store(home, { retention });
    const before = old.archive.put(Buffer.from('before'), owner);
    expect(wasReplaced(old.db)).toBe(false);
    repairDatabase(home, keptStore(home), `${home.store}.aside`);
    expect(wasReplaced(old.db)).toBe(true);
    using current = new Store(home, { retention });
    const after = current.archive.put(Buffer.from('after'), owner);
    old.db.close();
    using third = new Store(home, { retention });
    expect([before, after].map((id) => String(third.archive.get(id).content))).toEqual(['before', 'after']);
  },
);
