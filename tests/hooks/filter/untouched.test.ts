import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { noisyTestRun } from '../../harness/samples.ts';
import { agent, times } from './agent.ts';

const send = (...args) => agent().send(...args);
/** A file that every filter would love to shorten. */
const FILE = `${noisyTestRun(20)}\n${'the same line again\n'.repeat(20)}end of file`;
const RUN = times(30, (n) => `--- PASS: TestAdds${n} (0.00s)`);
const GAP = '[30 passing tests left out]';
const HUNK = `@@ -1,40 +1,40 @@\n${times(39, (n) => (n < 20 ? ' ✓ a.test.ts > same 1ms' : ' '))}\n-\x1b[31mold\x1b[0m\n+new`;
const DIFF = `diff --git a/f b/f\n--- a/f\n+++ b/f\n${HUNK}`;

describe('file content', () => {
  test.each([
    'cat run.log',
    "cd src && sed -n '1,90p' run.log",
    'tail -n 99 run.log | sort',
    'git -C app --no-pager show HEAD:run.log',
    'git diff | tail -50',
    'LC_ALL=C sudo /bin/cat run.log 2>&1',
    'find . -name "*.log" -exec cat {} +',
    'ls *.log | xargs cat',
    'docker exec web sh -c "cat /run.log"',
    'for f in *.log; do cat $f; echo ---; done',
    'text=$(cat run.log); echo "$text"',
    'grep -A 90 start run.log',
    'jq -r .text run.json',
    'python3 -c "print(open(\'run.log\').read())"',
    'curl -s https://example.com/raw/main/run.log',
    'Get-Content run.log',
    "# it's a log\ncat run.log",
    'cat run.log; go test -v',
    'toolkit expand 0123456789',
  ])('%s passes whole', async (command) => {
    expect((await send(command, FILE)).replaced).toBe(false);
  });

  test.each([
    'npm test 2>&1 | tail -90',
    'npm test | cat',
    "cat > a.test.ts <<'EOF'\ncat it's\nEOF\nnpm test",
    'sed -i s/a/b/ f && npm test',
    'git commit -m "$(cat <<EOF\nfix; cat a\nEOF\n)" && npm test',
    'echo "cat a; head b" && npm test',
  ])('%s prints no file', async (command) => {
    expect((await send(command, FILE)).replaced).toBe(true);
  });

  test.each([
    [{ kind: 'read', name: 'Read' }, false],
    [{ kind: 'mcp', name: 'mcp__files__read_text_file' }, false],
    [{ kind: 'mcp', name: 'mcp__toolkit__expand' }, false],
    [{ kind: 'web', name: 'WebFetch', subject: 'https://example.com/cart.ts' }, false],
    [{ kind: 'mcp', name: 'mcp__ci__run_tests' }, true],
    [{ kind: 'web', name: 'WebFetch', subject: 'https://example.com/builds/7' }, true],
    [{ kind: 'shell', name: 'PowerShell', subject: 'npm test' }, true],
  ])('%o is filtered: %s', async (call, expected) => {
    expect((await send('', FILE, { call })).replaced).toBe(expected);
  });
});

describe('compound commands', () => {
  test('are filtered between the lines that they echo', async () => {
    const { body } = await send(
      'cat run.log; echo "=== tests ==="; go test -v',
      `${FILE}\n=== tests ===\n${RUN}\nPASS`,
    );
    expect(body).toBe(`${FILE}\n=== tests ===\n${GAP}\nPASS`);
  });

  test('pass whole when the file holds the echoed line too', async () => {
    const command = 'cat run.log; echo ---; go test -v';
    expect((await send(command, `a\n---\n${FILE}\n---\n${RUN}`)).replaced).toBe(false);
    expect((await send(command, `a\n---\n${FILE}---\n${RUN}`)).replaced).toBe(false);
  });

  test('lose the test run after a file of code, and not the one inside it', async () => {
    const code = `const sample = \`\n${RUN}\n\`;\n`;
    expect((await send('cat a.ts && go test -v', `${code}\n${RUN}\nPASS`)).body).toBe(`${code}\n${GAP}\nPASS`);
  });

  test.each(['git diff && go test -v', './check'])('%s keeps a diff whole', async (command) => {
    expect((await send(command, `${DIFF}\n${RUN}\nPASS`)).body).toBe(`${DIFF}\n${GAP}\nPASS`);
  });

  test('a long diff in unknown output is not cut', async () => {
    const hunk = `[lint] @@ -1,900 +1,900 @@\n${times(900, (n) => `[lint]  const line${n} = ${n};`)}`;
    expect((await send('./check', `${RUN}\n${hunk}`)).body).toBe(`${GAP}\n${hunk}`);
  });
});

describe('bad input', () => {
  test.each([
    ['small', 'ok 1\nok 2\nok 3\nok 4\nok 5'],
    ['binary', `\0\x01${RUN}`],
    ['not valid Unicode', `${RUN}\n\ud83d`],
    ['over the size limit', 'x'.repeat(50_000_000)],
    [
      'would not shrink by more than its notice',
      `${times(20, (n) => `An ordinary line ${n}`)}\n${times(9, (n) => `ok ${n} adds`)}`,
    ],
    ['already shortened', `${RUN}\n[toolkit: left out 1 line. Original: expand 0123456789]`],
  ])('%s: it passes', async (reason, text) => {
    expect(await send('./run', text)).toMatchObject({ replaced: false, reason });
  });

  test.each(['', 'x'])('an emoji at the cut stays whole (offset "%s")', async (offset) => {
    const { body } = await send('./run', offset + '🙂'.repeat(50_000));
    expect(body.isWellFormed()).toBe(true);
    expect(byteLength(body)).toBeLessThan(24_000);
  });

  test('JSON nested beyond any stack is no fault', async () => {
    expect((await send('./run', `${'[\n'.repeat(20_000)}${']\n'.repeat(20_000)}`)).action).not.toBe('error');
  });
});

describe('for any output', () => {
  const noise = fc.oneof(
    fc.constantFrom(
      '--- PASS: TestA (0.00s)',
      '=== RUN   TestA',
      'ok 1 a',
      '  ---',
      'ok  \tshop/cart\t0.1s',
      '   Compiling a v1',
      '',
      '{',
      '}',
      '[',
      '{"a": [1, 2]}',
      '\x1b[32mgreen\x1b[0m',
      '\x1b[',
      'a\rb',
      'x\r',
      '10:00:00 INFO served 1',
      '    at f (node:a:1:1)',
      '  File "/site-packages/a.py"',
      'src/shop/cart/a.ts:1:text',
      'src/shop/cart/items/b.ts',
      'name      size      age',
      '├── a',
      'a.c:1:1: warning: b',
      '  1 | c',
      'commit abcdef0',
      'Author: a',
      '1 example, 0 failures',
      'Finished in 1s',
      '🙂'.repeat(400),
      '---',
    ),
    fc.string({ unit: 'grapheme', maxLength: 60 }),
  );
  const block = fc.tuple(noise, fc.integer({ min: 1, max: 25 }), fc.boolean());
  const output = fc
    .array(block, { minLength: 4, maxLength: 25 })
    .map((blocks) =>
      blocks.map(([line, count, varies]) => times(count, (n) => (varies ? line.replace(/\d/, n) : line))),
    );
  const command = fc.oneof(
    fc.constantFrom(
      'make',
      'grep -rn a .; make',
      'git status',
      'gh api a -f b=c',
      'cat a.ts; make',
      'cat a; echo ---; make',
    ),
    fc.string(),
  );
  const result = fc.record({ failed: fc.boolean(), hostBytes: fc.constantFrom(undefined, 2300) });

  test('no filter throws, it is never longer, equal input gives equal bytes, and expanding restores it', async () => {
    const [one, other] = [agent(), agent()];
    let replaced = 0;
    const property = fc.asyncProperty(command, output, result, async (subject, blocks, options) => {
      const input = blocks.join('\n');
      const { text, action } = await one.send(subject, input, options);
      expect(action).not.toBe('error');
      expect(byteLength(text)).toBeLessThanOrEqual(byteLength(input));
      expect(text.isWellFormed()).toBe(true);
      expect((await other.send(subject, input, options)).text).toBe(text);
      if (text === input) return;
      replaced++;
      expect(one.store.archive.get(noticeIdIn(text)).content.toString()).toBe(input);
    });
    await fc.assert(property, { numRuns: 200 });
    expect(replaced).toBeGreaterThan(50);
  });

  test('an error and a hunk survive wherever they stand', async () => {
    const { send } = agent();
    const error = 'src/shop/cart/items/a.ts(1,2): error TS1:    no   good';
    const property = fc.asyncProperty(output, output, output, result, async (before, between, after, options) => {
      const { text } = await send('make', [...before, error, ...between, HUNK, ...after].join('\n'), options);
      expect(text.split('\n')).toContain(error);
      expect(text).toContain(HUNK);
    });
    await fc.assert(property, { numRuns: 100 });
  });
});
