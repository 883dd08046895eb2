// Properties of the whole chain of filters. Each generator plants one thing in a long run, which has to come through.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createFilter } from '../../../lib/filters.ts';
import { runs } from '../../fuzz/inputs.ts';
import { times } from './agent.ts';

const filter = createFilter();
const GAP = /^ *\[([\d,]+) [a-z ]+ left out\]$/;
const SEEDED = { ...runs(5), seed: 20_260_101 };

const word = fc.stringMatching(/^[g-z]{4,9}$/);
const clock = (n) => new Date(n * 1000).toISOString();
/** Looks random, and is the same on each run. */
const noise = (n, range) => (Math.imul(n + 1, 2_654_435_761) >>> 8) % range;
const name = (n) => [...'abcdef'].map((_, k) => 'ghijklmnopqrstuvwxyz'[noise(n * n * 7 + k * k * n + k, 20)]).join('');

/** Plants `odd` among `usual` records, at any place, and gives `check` what the model reads. Each run must be shortened. */
function planted({ usual, odd, command = './job', size = 900, end = '' }, check) {
  const place = fc
    .integer({ min: size / 2, max: size })
    .chain((count) => fc.tuple(fc.constant(count), fc.nat(count - 1)));
  const property = fc.property(place, word, fc.boolean(), ([count, at], text, failed) => {
    const records = Array.from({ length: count }, (_, n) => (n === at ? odd(n, text) : usual(n)));
    const input = records.join('\n') + end;
    const shown = filter({ subject: command, text: input, failed: failed && input.length > 30_000 }).text;
    expect(shown.length).toBeLessThan(input.length * 0.8);
    check({ shown, outlier: records[at], records, input });
  });
  return fc.assert(property, { ...SEEDED, examples: [[[size, size / 2], 'quux', false]] });
}

const stays = ({ shown, outlier }) => expect(`\n${shown}\n`).toContain(`\n${outlier}\n`);

describe('in a long run of similar lines, the unusual one stays', () => {
  const log = (n, { level = 'INFO', code = 0, ms = 20 + noise(n, 70), second = n, state = 'stored' } = {}) =>
    `${clock(second)} ${level} batch ${n} of ${name(n)} ${state} code=${code} took ${ms}ms`;
  const mixed = (n, ms) =>
    n % 2
      ? `read of block ${n} took ${ms ?? 2 + noise(n, 5)} ms`
      : `sync of block ${n} took ${ms ?? 900 + noise(n, 4000)} ms`;
  const person = (n, amount) => `${n},${times(9, (k) => name(n * 9 + k)).replaceAll('\n', ',')},${amount}`;
  const sentence = (n) =>
    `note ${times(6 + noise(n, 9), (k) => name(n * 15 + k) + ['', '', ','][noise(n * n + k, 3)]).replaceAll('\n', ' ')}`;
  const bar = (n, length) => `shard${n} ${'#'.repeat(length)} used of its quota`;
  const request = (n, status) => `10.0.0.${noise(n, 200)} "GET /items/${n}" ${status} ${1000 + noise(n, 900)}`;

  test.each([
    ['other words', log, (_, text) => `${text} ${text.toUpperCase()} here`],
    ['one other word', log, (n, state) => log(n, { state })],
    [
      'another folder',
      (n) => `served /api/users/${name(n)} from the cache`,
      (n) => `served /api/admin/${name(n)} from the cache`,
    ],
    ['another digest', (n) => `node ${n} runs image 3f9c0a71be44`, (n) => `node ${n} runs image 77aa0a71be44`],
    ['another version', (n) => `node ${n} runs /opt/shop-1.4/bin`, (n) => `node ${n} runs /opt/shop-1.3/bin`],
    ['an amount among names', (n) => person(n, 20 + noise(n, 30)), (n) => person(n, 98_000)],
    ['a code after free text', (n) => `${sentence(n)} status=0`, (n) => `${sentence(n)} status=137`],
    ['a state after free text', (n) => `${sentence(n)} state=up`, (n, text) => `${sentence(n)} state=${text}`],
    ['a block of other lines', log, (n) => times(30, (k) => sentence(n + k))],
    [
      'two counts that differ',
      (n) => `shard ${n}: wrote ${100 + noise(n, 900)} of ${100 + noise(n, 900)} rows`,
      (n) => `shard ${n}: wrote 412 of 530 rows`,
    ],
    [
      'a spike on a slope',
      (n) => `epoch ${n} has a loss of ${2000 - 2 * n + noise(n, 9)}`,
      (n) => `epoch ${n} has a loss of ${2200 - 2 * n}`,
    ],
    ['another level', log, (n) => log(n, { level: 'NOTICE' })],
    ['another code', log, (n) => log(n, { code: 137 })],
    ['a negative number', log, (n) => log(n, { ms: -4 })],
    ['a large number', log, (n) => log(n, { ms: 9000 })],
    ['no number', log, (n) => log(n, { ms: 'NaN' })],
    ['a time out of order', (n) => log(n, { second: n + 500 }), (n) => log(n, { second: n + 300 })],
    ['a remark at its end', log, (n, text) => `${log(n)} (${text})`],
    ['a status between the usual ones', (n) => request(n, [200, 200, 304, 404][noise(n, 4)]), (n) => request(n, 302)],
    ['a value that is usual for other lines', mixed, (n) => mixed(n | 1, 2000)],
    ['a longer bar', (n) => bar(n, 3 + noise(n, 4)), (n) => bar(n, 40)],
    [
      'a cell of a row',
      (n) => `${n}|${name(n)}|${20 + noise(n, 30)}|${clock(n)}|card|EUR|settled|web shop|standard`,
      (n) => `${n}|${name(n)}|98000|${clock(n)}|card|EUR|settled|web shop|standard`,
    ],
    ['another kind of file', (n) => `packed ${noise(n, 90)}kB dist/${name(n)}.js`, () => 'packed 12kB dist/server.pem'],
    [
      'a name in capitals',
      (n) => `worker reported ${name(n)} today`,
      (_, text) => `worker reported ${text.toUpperCase()} today`,
    ],
    [
      'another warning',
      (n) => `b.c:${n}:2: warning: unused variable ‘u${n}’ [-Wunused-variable]`,
      (n) => `b.c:${n}:2: warning: unused label ‘u${n}’ [-Wunused-label]`,
    ],
    [
      'a job that never ends',
      (n) => `start job ${n} on the pool\nfinished job ${n}`,
      (n) => `start job ${n} on the pool`,
    ],
  ])('%s', (_, usual, odd) => {
    return planted({ usual: (n) => usual(n), odd }, (result) => {
      stays(result);
      // Nothing is rewritten, and each mark counts what is missing in its place.
      const lines = result.input.split('\n');
      let at = 0;
      for (const line of result.shown.split('\n')) {
        const gap = GAP.exec(line)?.[1];
        if (gap) at += Number(gap.replace(',', ''));
        else expect(line).toBe(lines[at++]);
      }
      expect(at).toBe(lines.length);
    });
  });
});

describe('a cut keeps records whole', () => {
  const who = (n) => ['Ann', 'Ben', 'Cy'][noise(n >> 3, 3)];
  const hash = (n) => noise(n, 1e6).toString(16).padEnd(40, 'e');
  const commit = (n, role) =>
    `commit ${hash(n)}\nAuthor: ${who(n)} <a@example.test>\nDate:   ${clock(n)}\n\n    Make user ${n} a ${role}\n`;

  test.each([
    ['commits', commit],
    ['commits with their files', (n, role) => `${commit(n, role)}\nM\tf${n}.ts\nA\tg${n}.ts\n`],
    [
      'commits that quote another',
      (n, role) => `${commit(n, role)}\n    commit ${hash(n + 1)} upstream.\n\nf${n}.ts\n`,
    ],
    [
      'commits of one line, with their files',
      (n, role) => `${hash(n).slice(0, 7)} Add a ${role}\n${times(1 + noise(n, 4), (k) => `f${n}${k}.ts`)}`,
    ],
    [
      'commits in a graph',
      (n, role) => `* ${hash(n).slice(0, 7)} Add a ${role}\n${times(1 + noise(n, 4), (k) => `|  f${n}${k}.ts | 1 +`)}`,
    ],
    ['lines with no label', (n, role) => `${name(n)}${n}.example.test\nruns as ${role}\n${noise(n, 70)} ms`],
    [
      'CSV with line breaks in some cells',
      (n, role) => `${n},"${name(n)} street${n % 3 && role === 'viewer' ? ' ' : '\n'}${name(n + 1)} town",${role}`,
    ],
    [
      'an item that lacks a field',
      (n, role) => `- name: user${n}\n${role === 'viewer' ? '  backup: daily\n' : ''}  shell: sh`,
    ],
    ['paragraphs', (n, role) => `user ${n}\nby ${who(n)}\nrole ${role}\n`],
    ['stanzas', (n, role) => `Name: user${n}\nOwner: ${who(n)}\nRole: ${role}`],
    ['stanzas of two lengths', (n, role) => `Name: user${n}\n${n % 3 ? '' : 'Locked: yes\n'}Role: ${role}`],
    ['YAML items', (n, role) => `- name: user${n}\n  owner: ${who(n)}\n  role: ${role}`],
    ["psql's expanded rows", (n, role) => `-[ RECORD ${n} ]----\nowner | ${who(n)}\nrole  | ${role}`],
    ['blocks', (n, role) => `user "u${n}" {\n  owner = ${who(n)}\n  role = ${role}\n}`],
  ])('%s', (_, record) => {
    return planted({ usual: (n) => record(n, 'viewer'), odd: record, size: 1600 }, ({ shown, outlier, records }) => {
      let rest = `${shown}\n`;
      expect(rest).toContain(outlier);
      for (const one of records) {
        rest = rest.replace(/^\[[\d,]+ lines left out\]\n/, '');
        if (rest.startsWith(`${one}\n`)) rest = rest.slice(one.length + 1);
      }
      expect(rest).toBe('');
    });
  });

  test.each([
    ['--format=%an%n%s', (n) => `${who(n)}\nChange ${n}`],
    [
      "--name-only --pretty='format:%an %ad'",
      (n) => `${who(n)} ${clock(n)}\n\n${times(1 + noise(n, 4), (k) => `f${n}${k}.ts`)}`,
    ],
  ])('git log %s is not cut, since nothing shows where a commit starts', (flags, record) => {
    const text = times(1600, record);
    expect(filter({ subject: './job', text }).text).toContain('left out');
    expect(filter({ subject: `git log ${flags}`, text })).toBeUndefined();
  });

  test('an item keeps the heading of its list', () => {
    const item = (n, state) => `${n % 50 ? '' : `=== host ${n / 50} ===\n`}disk ${n} is ${state}`;
    return planted({ usual: (n) => item(n, 'sound'), odd: item, size: 1600 }, ({ shown }) => {
      let host = '';
      for (const line of shown.split('\n')) {
        host = /host (\d+)/.exec(line)?.[1] ?? host;
        const disk = /^disk (\d+)/.exec(line)?.[1];
        if (disk) expect(Math.floor(disk / 50)).toBe(Number(host));
      }
    });
  });
});

describe('what did not run, did not finish or had something to say stays', () => {
  const go = (n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`;
  const ctest = (n) => `      Start ${n}: t${n}\n ${n}/99 Test #${n}: t${n} ......   Passed    0.01 sec`;
  const file = (n) => ` ✓ f${n}.test.js (5 tests) 5ms`;
  const verbose = (n) => ` ✓ f.test.js > adds ${n} 5ms`;
  const pytest = (n) => `test_a.py::test_${n} PASSED [ 10%]`;
  const nextest = (n, seconds = '0.004') => `        PASS [${seconds.padStart(8)}s] shop cart::adds_${n}`;
  const task = (n) => `> Task :p${n}:compileJava`;

  test.each([
    ['go, unfinished', go, (n) => `=== RUN   Test${n}`],
    ['go, skipped', go, (n) => `=== RUN   Test${n}\n--- SKIP: Test${n} (0.00s)`],
    ['go, printing', go, (n, text) => `=== RUN   Test${n}\n${text} 17.25\n--- PASS: Test${n} (0.00s)`],
    ['go, slow', go, (n) => `--- PASS: TestSlow${n} (41.00s)`],
    ['nextest, slow', nextest, (n) => nextest(n, '41.000')],
    ['nextest, unfinished', nextest, (n) => `        SLOW [> 60.000s] shop cart::adds_${n}`],
    ['a print that looks like TAP', verbose, (n) => `ok ${n} rows migrated`],
    ['go, no tests', (n) => `ok  \tshop/p${n}\t0.1s`, (n) => `?   \tshop/p${n}\t[no test files]`],
    ['CTest, unfinished', ctest, (n, text) => `      Start ${n}: ${text}`],
    [
      'GoogleTest, unfinished',
      (n) => `[ RUN      ] A.B${n}\n[       OK ] A.B${n} (0 ms)`,
      (n) => `[ RUN      ] A.B${n}`,
    ],
    ['node, unfinished', (n) => `# Subtest: a${n}\nok ${n} - a${n}`, (n) => `# Subtest: a${n}`, '\n1..9'],
    ['TAP, skipped', (n) => `ok ${n} adds an item`, (n) => `ok ${n} adds an item # Skipped: no database`],
    ['vitest, skipped', file, (n) => ` ✓ f${n}.test.js (5 tests | 4 skipped) 5ms`],
    ['vitest, to do', file, (n) => ` ✓ f${n}.test.js (5 tests | 1 todo) 5ms`],
    ['vitest, a remark', verbose, (n, text) => `${verbose(n)} ${text}`],
    ['TAP, a comment', (n) => `ok ${n} adds an item`, (n, text) => `ok ${n} adds an item # ${text}`],
    ['vitest, retried', verbose, (n) => `${verbose(n)} (retry x2)`],
    ['pytest, printing', pytest, (n, text) => `test_a.py::test_${n} ${text} PASSED [ 10%]`],
    ['pytest, unfinished', pytest, (n) => `test_a.py::test_${n} `],
    [
      'Surefire, no tests',
      (n) => `Tests run: ${n + 1}, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s`,
      () => 'Tests run: 0, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s',
    ],
    ...['SKIPPED', 'NO-SOURCE', 'UP-TO-DATE'].map((why) => [
      `Gradle, ${why}`,
      task,
      (n) => `> Task :p${n}:test ${why}`,
    ]),
    [
      'Maven, no sources',
      (n) => `[INFO] Downloading from central: https://example.test/${n}.jar`,
      () => '[INFO] No sources to compile',
    ],
    ['docker, unfinished', (n) => `${1e11 + n}: Waiting\n${1e11 + n}: Pull complete`, (n) => `${1e11 + n}: Waiting`],
  ])('%s', (_, usual, odd, end) => planted({ usual, odd, end, size: 200 }, stays));
});

describe('what is never altered', () => {
  const bait = fc.constantFrom(
    'item      1.00      EUR',
    '✓ a.test.ts > b 1ms',
    ' Compiling a v1.0.0',
    'src/shop/cart/a.ts',
    '"a": 1,',
  );
  const passing = (n) => `    ✓ f.test.js > adds ${n} 5ms`;

  test.each([
    '- Expected\n+ Received\n',
    '      + expected - actual\n',
    'mismatch (-want +got):',
    'AssertionError: differ',
  ])('a diff under %j', (heading) => {
    const context = fc.tuple(bait, fc.nat(400)).map(([line, count]) => times(count + 1, () => `  ${line}`));
    const property = fc.property(context, bait, context, (before, line, after) => {
      const diff = `${heading}\n${before}\n- ${line}\n+ ${line.replace(' ', '  ')} \n${after}`;
      expect(
        filter({ subject: 'npm test', text: `${times(30, passing)}\nFAIL\n${diff}\n`, failed: true }).text,
      ).toContain(diff);
    });
    return fc.assert(property, SEEDED);
  });

  test("an API's values", () => {
    const key = fc.constantFrom(
      'node_id',
      'login',
      'url',
      'html_url',
      'upload_url',
      'avatar_url',
      '_links',
      'body',
      'a',
      'b',
      'c',
    );
    const value = fc.oneof(
      fc.constantFrom(null, '', [], '<!-- a -->', `https://api.example.test/${'a'.repeat(40)}`),
      fc.jsonValue({ maxDepth: 1 }),
    );
    const records = fc.array(fc.dictionary(key, value, { minKeys: 10 }), { minLength: 2, maxLength: 9 });
    const property = fc.property(records, fc.constantFrom('gh api a', 'gh api a -f b=c', './api'), (data, subject) => {
      const { text } = filter({ subject, text: JSON.stringify(data, null, 2) });
      expect(JSON.stringify(JSON.parse(text))).toBe(JSON.stringify(data));
    });
    return fc.assert(property, SEEDED);
  });

  test.each([
    (n) => `    at f${n} (/app/src/runtime/a.js:1:1)`,
    (n) => `    at f${n} (/app/src/net/a.js:1:1)`,
    (n) => `\tat org.apache.shop.Cart.f${n}(Cart.java:1)`,
    (n) => `   at Microsoft.Shop.Cart.F${n}() in /app/Cart.cs:line 1`,
    (n) => `\tfrom /app/gems/cart/lib/a.rb:${n}:in 'f'`,
    (n) => `    at f${n} (/app/lib/python/a.js:1:1)`,
    (n) => `  File "/app/lib/python3.11/cart.py", line ${n}, in add`,
    (n) => `\tfrom /app/gems/cart-2/lib/a.rb:${n}:in 'f'`,
  ])("a project's own frames: %#", (odd) => {
    return planted({ usual: (n) => `    at step${n} (node:internal/modules/cjs/loader:${n}:1)`, odd, size: 60 }, stays);
  });
});
