import { describe, expect, test } from 'vitest';
import { noisyTestRun } from '../../harness/samples.ts';
import { agent, times } from './agent.ts';

const send = (...args) => agent().send(...args);

describe('the cut', () => {
  const prose = (from, count) => times(count, (n) => `Step ${from + n} of the migration is under way`);
  const error = `Error: no such column\n${times(9, (n) => `  detail ${n}`)}`;
  const output = `${prose(0, 900)}\n${error}\n${prose(900, 900)}`;

  test('keeps the head, each error with its detail, and the tail, and counts the rest', async () => {
    const { body, bytesAfter } = await send('./migrate', output);
    expect(body).toMatch(/^Step 0 .*Step 1799 of the migration is under way$/s);
    expect(body).toContain(error);
    const gaps = [...body.matchAll(/^\[(\d+) lines left out\]$/gm)].map(([, count]) => Number(count));
    expect(body.split('\n').length - gaps.length + gaps[0] + gaps[1]).toBe(output.split('\n').length);
    expect(bytesAfter).toBeLessThan(6000);
  });

  test("aims at the host's own size", async () => {
    const { body, bytesAfter } = await send('./migrate', output, { hostBytes: 2300 });
    expect(body).toContain(error);
    expect(body).toContain('Step 1799');
    expect(bytesAfter).toBeLessThanOrEqual(2300);
  });

  test('leaves to the host what cannot come near its size', async () => {
    const { reason } = await send('make', `${noisyTestRun()}\n${times(2000, (n) => `error: number ${n}`)}`, {
      hostBytes: 2300,
    });
    expect(reason).toBe("longer than the host's own cut");
  });

  test('a failed command of an unknown format passes at a size that would be cut otherwise', async () => {
    expect((await send('./migrate', prose(0, 400))).replaced).toBe(true);
    expect((await send('./migrate', prose(0, 400), { failed: true })).replaced).toBe(false);
  });

  test('finds the error inside one long line', async () => {
    const { body } = await send('./dump', `${'word '.repeat(9000)}fatal: disk full ${'word '.repeat(9000)}end`);
    expect(body).toMatch(/^word .*characters left out.*fatal: disk full.*characters left out.*end$/s);
  });

  test('prose, of which each line is news, gets four times the room', async () => {
    const words = 'the a cart price of is rounds when user adds, item tax. never (twice) total "net" and'.split(' ');
    const sentence = (n) =>
      times(6 + (n % 11), (k) => words[(n * n + k * (n + 3) + (n >> 2) * k * k) % words.length]).replaceAll('\n', ' ');
    expect((await send('./notes', times(200, sentence))).replaced).toBe(false);
    expect((await send('./notes', times(2000, sentence))).reason).toBe('head-and-tail');
  });

  test('a search gives the count of each file, so that the matches add up', async () => {
    const counts = Array.from({ length: 40 }, (_, n) => 20 + n);
    const found = counts.map((count, file) => times(count, (n) => `f${file}.ts:${n + 1}:  const total = sum(items);`));
    const { body } = await send('grep -rn total .', found.join('\n'));
    const seen = counts.map(() => 0);
    let file = '';
    for (const line of body.split('\n')) {
      file = /^\[?f(\d+)\.ts:/.exec(line)?.[1] ?? file;
      seen[file] += Number(/(\d+) match(?:es)? left out\]$/.exec(line)?.[1] ?? line.includes('const total'));
    }
    expect(body).toContain('matches left out]');
    expect(seen).toEqual(counts);
  });

  test('output that is too long to compare is left whole, rather than cut blindly', async () => {
    expect((await send('./migrate', prose(0, 110_000))).reason).toBe('no filter applies');
  });

  test("a database client's rows all stay", async () => {
    const rows = times(3000, (n) => `${n}|20|2026-03-01 09:00:00`);
    for (const command of [
      'sqlite3 a.db "select * from t"',
      'docker exec db psql -c "table t"',
      'echo "table t" | psql',
    ])
      expect((await send(command, rows)).replaced).toBe(false);
  });

  test('a list in one line of JSON is cut between its records, and a long value never', async () => {
    const items = Array.from({ length: 2000 }, (_, id) => ({ id, role: id === 999 ? 'admin' : 'viewer' }));
    const { body } = await send('./api', JSON.stringify({ items, next: null }));
    const shown = JSON.parse(body.replace(/^\[[\d,]+ lines left out\]$/gm, ''));
    expect(shown).toEqual({ items: shown.items.map(({ id }) => items[id]), next: null });
    expect(shown.items).toContainEqual(items[999]);
    expect((await send('./api', JSON.stringify({ text: 'word '.repeat(20_000) }))).replaced).toBe(false);
  });
});
