import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ToolkitError } from '../../core/errors.ts';
import { redact } from '../../core/text/secrets/redact.ts';
import { importEntries } from '../../packs/memory/exchange/import.ts';
import { markdownOf, rowInMarkdown } from '../../packs/memory/exchange/markdown.ts';
import { entriesIn } from '../../packs/memory/exchange/read.ts';
import { save } from '../../packs/memory/notes/changes.ts';
import { found, memory } from '../memory/helpers.ts';
import { damaged, JSON_PIECES, misshapen, runs, textFrom } from './inputs.ts';

const ROWS = [
  { id: 'a', title: 'One', text: 'Use port 80.', tags: ['x'], created: '2026-01-31T12:00:00Z', supersededBy: 'b' },
  { id: 'b', content: 'Use port 81.', pinned: true, updated: 1_800_000_000, files: ['a.ts'], scope: 'user' },
];
const asLines = (rows) => rows.map((row) => JSON.stringify(row)).join('\n');

test('a damaged import is refused with the line of each bad row, or every row is accounted for', async () => {
  const { notes } = memory();
  const rows = misshapen(fc.constant(ROWS));
  const files = fc.oneof(
    rows.map(asLines),
    rows.map((all) => JSON.stringify(all, null, 1)),
  );
  const property = fc.property(damaged(files, JSON_PIECES, 1), (text) => {
    const entries = entriesIn(Buffer.from(text));
    const { imported, updated, duplicates, skipped } = importEntries(notes, entries, { dryRun: true, skipBad: true });
    expect(imported + updated + duplicates + skipped.length).toBe(entries.length);
    for (const fault of skipped) expect(fault).toMatch(/^line \d+/);
    if (skipped.length > 0) expect(() => importEntries(notes, entries)).toThrow(ToolkitError);
  });
  await fc.assert(property, runs(200));
});

test('any note comes back from its Markdown, and any Markdown is a note', async () => {
  const text = textFrom([...'a#:-"\'\n\r *&!|>[{é', '---', '\n---\n', 'title: ', '*x', '&x ', '<<: ']);
  const property = fc.property(text, text, (front, body) => {
    const title = front.trim().replace(/\s*[\r\n]\s*/g, ' ');
    const note = { id: 'a', project: '', title, text: body, tags: [title], files: [], created: 0, updated: 0 };
    expect(rowInMarkdown('a.md', markdownOf(note, {}))).toMatchObject({ title, text: body, tags: [title] });
    expect(rowInMarkdown('a.md', `---\n${front}\n---\n${body}`).text).toBeTypeOf('string');
  });
  await fc.assert(property, runs(300));
});

test("a word finds its note whatever of the search engine's syntax stands around it", async () => {
  const { notes } = memory();
  save(notes, { text: 'The zeppelin leaves at noon.' }, {});
  const noise = textFrom([...'"\'*^:(){}+-,.\\%_\0 é缓🙂', ' AND ', ' NOT ', 'NEAR(', 'head:']);
  const property = fc.property(noise, noise, (before, after) => {
    expect(found(notes, `${before} zeppelin ${after}`)).toHaveLength(1);
  });
  await fc.assert(property, runs(200));
});

test('a token is redacted wherever it stands, and redacting twice changes nothing more', async () => {
  const TOKEN = `ghp_${'a1'.repeat(18)}`;
  const noise = textFrom([
    ...' \n"\'=:@/.,',
    'password',
    'token',
    ' is ',
    'Bearer ',
    'https://u:',
    'hunter22',
    '--secret ',
  ]);
  const property = fc.property(noise, noise, (before, after) => {
    const once = redact(`${before} ${TOKEN} ${after}`);
    expect([once.includes(TOKEN), redact(once)]).toEqual([false, once]);
  });
  await fc.assert(property, runs(300));
});
