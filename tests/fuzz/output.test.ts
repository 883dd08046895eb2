// The filters on damaged output, and the readers of diffs and escapes against the tools that write them.
import { stripVTControlCharacters } from 'node:util';
import { execaSync } from 'execa';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { hunkTracker } from '../../packs/hooks/filter/sections/hunks.ts';
import { withoutEscapes } from '../../packs/hooks/filter/shapes/terminal.ts';
import { shorten } from '../../packs/hooks/filter/shorten.ts';
import { program, testNeeding } from '../harness/needs.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { times } from '../hooks/filter/agent.ts';
import { scratchFolder } from '../measure/transcripts.ts';
import { damaged, JSON_PIECES, runs, textFrom } from './inputs.ts';

const record = (n) => ({
  id: n,
  node_id: 'x',
  url: `https://api.example.test/${n}`,
  body: '<!-- a -->\nb',
  ...[...'abcdefg'],
});
const OUTPUTS = [
  ['npm test', noisyTestRun(12)],
  ['go test -v ./...', times(10, (n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`)],
  [
    'cargo build',
    times(8, (n) => `   Compiling c${n} v1.0.${n}\nwarning: unused variable\n --> src/a.rs:${n}:1\n  |\n`),
  ],
  ['gh api issues', JSON.stringify([1, 2, 3].map(record), null, 2)],
  ['grep -rn a .', times(20, (n) => `src/shop/cart/${n % 3}.ts:${n}:  const a = ${n};`)],
  ['tsc', times(30, (n) => `src/shop/cart.ts(${n},1): error TS2322: Type 'a' is not 'b'.`)],
  ['find .', times(12, (n) => `./packages/shop/src/file${n}.ts`)],
  ['node a.js', `TypeError: x\n${times(15, (n) => `    at f${n} (node:internal/a:${n}:1)`)}`],
  [
    'git log',
    times(
      5,
      (n) =>
        `commit ${String(n).repeat(40)}\nAuthor: A <a@example.test>\nDate:   Mon Jan 1 12:00:00 2026 +0000\n\n    Fix\n`,
    ),
  ],
  ['kubectl logs a', times(30, (n) => `2026-01-01T12:00:${10 + n}Z INFO served request ${n}\r${n}%`)],
];

test('no filter throws on damaged output of its own format, and an error line stays', async () => {
  const ERROR = 'error: the cache is stale';
  const pieces = [...JSON_PIECES, '\x1b[', '\x1b]8;', '\b', '\r\n', '@@ -1 +1 @@\n', '\n\n', ':'];
  const output = fc
    .constantFrom(...OUTPUTS)
    .chain(([subject, text]) => fc.tuple(fc.constant(subject), damaged(fc.constant(text), pieces, 6)));
  let shortened = 0;
  const property = fc.property(
    output,
    fc.boolean(),
    fc.constantFrom(500, 6000),
    ([subject, text], failed, maxBytes) => {
      const call = { id: '', name: 'Bash', kind: 'shell', subject };
      const decision = shorten(call, { text: `${text}\n${ERROR}\n`, failed }, { maxBytes, losslessOnly: false });
      if (decision.action !== 'replace') return;
      shortened++;
      expect([decision.text.isWellFormed(), decision.text]).toEqual([true, expect.stringContaining(ERROR)]);
    },
  );
  await fc.assert(property, runs(300));
  expect(shortened).toBeGreaterThan(100);
});

test('colours and cursor codes are taken out as Node takes them out', async () => {
  const pieces = [...'a m[;1é', '\x1b[0m', '\x1b[1;31m', '\x1b[38;5;200m', '\x1b[2K', '\x1b[?25l', '\x1b]8;;a\x07'];
  await fc.assert(
    fc.property(textFrom(pieces), (text) => void expect(withoutEscapes(text)).toBe(stripVTControlCharacters(text))),
    runs(300),
  );
});

testNeeding(program('diff'))(
  'every line that diff prints is known as part of a diff, and the line after it is not',
  async () => {
    const { write } = scratchFolder();
    const file = textFrom(['a\n', 'b\n', '\n', '-- x\n', '++ y\n', '@@ -1 +1 @@\n', '\\ z\n', 'c'], 25);
    const property = fc.property(file, file, fc.nat(3), (before, after, context) => {
      fc.pre(before !== after);
      const { stdout } = execaSync('diff', [`-U${context}`, write('a', before), write('b', after)], { reject: false });
      const isInDiff = hunkTracker();
      expect(
        [...stdout.split('\n'), ' next'].filter((line) => !isInDiff(line) && !line.startsWith('\\ No newline')),
      ).toEqual([' next']);
    });
    await fc.assert(property, runs(40));
  },
);
