import { describe, expect, test } from 'vitest';
import { noisyTestRun } from '../../harness/samples.ts';
import { agent, times } from './agent.ts';

const send = (...args) => agent().send(...args);

describe('test runs', () => {
  test.each([
    [
      'go',
      (n) => `=== RUN   TestAdds${n}\n--- PASS: TestAdds${n} (0.00s)`,
      '=== RUN   TestRounds\n    cart_test.go:9: got 2\n--- FAIL: TestRounds (0.00s)\nFAIL',
    ],
    [
      'go -json',
      (n) =>
        `{"Time":"t","Action":"run","Package":"p","Test":"T${n}"}\n{"Time":"t","Action":"pass","Package":"p","Test":"T${n}"}`,
      '{"Time":"t","Action":"fail","Package":"p","Test":"Rounds"}',
    ],
    [
      'pytest',
      (n) => `test_cart.py::test_error[${n}] PASSED      [ ${n + 10}%]`,
      'test_cart.py::test_slow SKIPPED (slow)\ntest_cart.py::test_rounds FAILED\nE   assert 2 == 3',
    ],
    ['unittest', (n) => `test_adds_${n} (u.T.test_adds_${n}) ... ok`, 'test_z (u.T.test_z) ... FAIL'],
    [
      'jest',
      (n) => `    ✓ adds item ${n} (2 ms)`,
      '    ✕ rounds (3 ms)\n    ○ skipped slow\nTests:       1 failed, 30 passed',
    ],
    ['vitest', (n) => ` ✓ cart.test.js > adds item ${n} 0ms`, ' × cart.test.js > rounds 9ms\n   → expected 2 to be 3'],
    ['mocha', (n) => `    ✔ adds item ${n}`, '  30 passing (9ms)'],
    ['cargo', (n) => `test cart::adds_item_${n} ... ok`, 'test slow ... ignored\ntest rounds ... FAILED'],
    [
      'bats',
      (n) => `ok ${n + 1} adds item ${n}`,
      'ok 31 slow # skip no db\nnot ok 32 rounds\n# (in test file c.bats, line 9)',
    ],
    [
      'node',
      (n) => `# Subtest: adds ${n}\nok ${n} - adds ${n}\n  ---\n  duration_ms: 1.1\n  ...`,
      "not ok 31 - rounds\n  ---\n  error: '2 == 3'\n  ...",
    ],
    [
      'Gradle',
      (n) => `CartTest > adds${n}() PASSED`,
      'CartTest > rounds() FAILED\n    AssertionFailedError at CartTest.java:9',
    ],
    ['JUnit console', (n) => `│  ├─ adds${n}() ✔`, '│  └─ rounds() ✘ expected: <2>'],
    [
      'dotnet',
      (n) => `  Passed Shop.CartTests.Adds${n}${[' [< 1 ms]', ' [1 m 1 s]', ' [1 h 1 m]', ''][n % 4]}`,
      '  Failed Shop.CartTests.Rounds [3 ms]\n  Error Message:',
    ],
    ['a tagged run', (n) => `[test] --- PASS: TestAdds${n} (0.00s)`, '[test] --- FAIL: TestRounds (0.00s)'],
  ])('%s: only what did not pass is left', async (_, passing, rest) => {
    const { body, text } = await send('make check', `${times(30, passing)}\n${rest}`);
    expect(body).toBe(rest);
    expect(text).toContain('left out 30 passing tests.');
  });

  test('Surefire', async () => {
    const passing = (n) =>
      `[INFO] Running C${n}Test\n[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in C${n}Test`;
    const rest =
      '[INFO] Running DTest\n[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE!';
    expect((await send('mvn test', `${times(9, passing)}\n${rest}`)).body).toBe(rest);
  });

  test('RSpec', async () => {
    const rest =
      '    rounds (FAILED - 1)\n\nFailures:\n\n  1) Cart rounds\n\nFinished in 0.1 seconds\n31 examples, 1 failure';
    const { body } = await send('rspec -fd', `Cart\n  #add\n${times(30, (n) => `    adds item ${n}`)}\n${rest}`);
    expect(body).toBe(`Cart\n  #add\n${rest}`);
  });

  test('an error that an RSpec example prints is not taken for an example, nor the other way round', async () => {
    const run = (more) =>
      `Cart\n${times(30, (n) => `  adds item ${n}`)}\n  ${more}\n\nFinished in 0.1 seconds\n31 examples, 0 failures`;
    expect((await send('rspec -fd', run('connection refused\n  retries'))).body).toContain('connection refused');
    expect((await send('rspec -fd', run('raises an error'))).body).not.toContain('raises an error');
  });

  test("Gradle's started tests go with their outcome, and one that hangs stays", async () => {
    const passing = (n) => `CartTest > adds${n} STARTED\n\nCartTest > adds${n} PASSED\n`;
    const { body } = await send('gradle test', `> Task :test\n\n${times(30, passing)}\nCartTest > waits STARTED`);
    expect(body).toBe('> Task :test\n\nCartTest > waits STARTED');
  });

  test("Go's packages become a count, and coverage stays", async () => {
    const rest = 'ok  \tshop/tax\t0.1s\tcoverage: 80.0% of statements\nFAIL\tshop/pay [build failed]';
    const run = `?   \tshop/cmd\t[no test files]\n${times(12, (n) => `ok  \texample.com/shop/p${n}\t(cached)`)}\n${rest}`;
    expect((await send('go test ./...', run)).body).toBe(`[12 packages ok]\n${rest}`);
  });

  test('what passing Go tests log goes only in a large run, and never an error', async () => {
    const logged = (n) => `=== RUN   Test${n}\nstate of test ${'abcdefghijkl'[n]}\n--- PASS: Test${n} (0.00s)`;
    const last = '=== RUN   TestZ\nerror: retried\n--- PASS: TestZ (0.00s)\nPASS';
    expect((await send('go test -v', `${times(12, logged)}\n${last}`)).body).toBe(
      '=== RUN   TestZ\nerror: retried\nPASS',
    );
    expect((await send('go test -v', `${times(6, logged)}\n${last}`)).text).toContain('state of test a');
  });

  test("a script's ticked steps are not tests", async () => {
    expect(
      (
        await send(
          './setup',
          times(20, (n) => `✓ Installed the hook named h${n}`),
        )
      ).replaced,
    ).toBe(false);
  });

  test('a run that failed to load a file still reads as failed', async () => {
    const { text } = await send('npm test', `${noisyTestRun()}\nsrc/b.test.ts did not load`, { failed: true });
    expect(text).toMatch(/did not load\n.*the command failed/);
  });

  test('CRLF line ends stay', async () => {
    const { body } = await send(
      'dotnet test',
      `${times(30, (n) => `  Passed A.B${n} [1 ms]\r`)}\nPassed!\r\nTotal: 30\r\n`,
    );
    expect(body).toBe('Passed!\r\nTotal: 30');
  });
});

describe('builds', () => {
  test.each([
    ['cargo', (n) => `   Compiling dep${n} v0.1.0`],
    ['pip', (n) => `Requirement already satisfied: dep${n} in ./venv (1.0)`],
    ['go', (n) => `go: downloading example.com/dep${n} v1.0.0`],
    ['Maven', (n) => `Downloaded from central: https://example.com/dep${n}.jar (2 kB)`],
    ['CMake', (n) => `[ ${n + 10}%] Building C object f${n}.c.o`],
    ['apt', (n) => `Setting up dep${n} (1.0-1) ...`],
  ])('%s: the last step stays, to say what the error is about', async (_, step) => {
    expect((await send('make', `${times(30, step)}\nerror: no room`)).body).toBe(`${step(29)}\nerror: no room`);
  });

  test('a familiar warning loses its excerpt, and an error never does', async () => {
    const excerpt = (n) => `    1 | int f${n}(void){ int unused${n}; return 0; }\n      |                   ^~~~~~~`;
    const heading = (n) => `f${n}.c:1:19: warning: unused variable ‘unused${n}’ [-Wunused-variable]`;
    const error = (n) => `g${n}.c:1:19: error: ‘x’ undeclared\n${excerpt(n)}`;
    const { body } = await send('make', `${times(8, (n) => `${heading(n)}\n${excerpt(n)}`)}\n${times(5, error)}`);
    expect(body).toBe(`${times(8, (n) => (n < 2 ? `${heading(n)}\n${excerpt(n)}` : heading(n)))}\n${times(5, error)}`);
  });

  test('a thousand compiler errors all stay as they are', async () => {
    const errors = times(1000, (n) => `internal/shop/cart/item.go:${n}:2: too many arguments in call to add${n}`);
    expect((await send('go vet ./...', errors)).text).toBe(errors);
  });
});

describe('git', () => {
  test('status loses its hints and no path, however long it is', async () => {
    const paths = times(900, (n) => `\tmodified:   src/shop/cart/item${n}.ts`);
    const hints =
      '  (use "git add <file>..." to update what will be committed)\n  (use "git restore <file>..." to discard changes in working directory)\n  (use "git push" to publish your local commits)';
    const abort = '  (use "git merge --abort" to abort the merge)';
    expect((await send('./status', `On branch main\n${abort}\n${hints}\n${paths}`)).body).toBe(
      `On branch main\n${abort}\n${paths}`,
    );
    expect(
      (
        await send(
          'git status -s',
          times(900, (n) => `?? src/shop/cart/item${n}.ts`),
        )
      ).replaced,
    ).toBe(false);
  });

  test('log names an author again only when it changes', async () => {
    const commit = (n) =>
      `commit ${`${n}`.repeat(40)}\nAuthor: ${n === 5 ? 'other' : 'dev'} <dev@example.com>\nDate:   Mon Jan 5\n\n    Add part ${n}\n`;
    const { body } = await send('git log', times(10, commit));
    expect(body.match(/Author: \w+/g)).toEqual(['Author: dev', 'Author: other', 'Author: dev']);
    expect([body.match(/^commit \d{40}$/gm).length, body.match(/Add part/g).length]).toEqual([10, 10]);
  });

  test('push keeps its verdict', async () => {
    const counting = `${Array.from({ length: 20 }, (_, n) => `Counting objects:  ${n}% (${n}/99)`).join('\r')}, done.`;
    const rest = 'remote: error: hook declined\nTo ../r.git\n ! [remote rejected] main -> main';
    expect((await send('git push', `Enumerating objects: 9, done.\n${counting}\nremote: \n${rest}`)).body).toBe(rest);
  });

  test('a diffstat keeps each path and count', async () => {
    const { body } = await send(
      'git diff --stat',
      times(12, (n) => ` f${n}.ts${' '.repeat(30)} | ${n + 10} ++++----`),
    );
    expect(body).toBe(times(12, (n) => ` f${n}.ts | ${n + 10}`));
  });
});

describe('searches and listings', () => {
  const file = 'packages/shop/src/cart-2-items.ts';

  test("matches get one heading, and each line's text stays", async () => {
    const found = times(9, (n) => `${file}-${n}1-\t  before   ${n}\n${file}:${n}2:--- PASS: x (0s)\n--`).slice(0, -3);
    const expected = `${file}:\n${found.replaceAll(`${file}-`, '').replaceAll(`${file}:`, '')}`;
    expect((await send('grep -rn -B1 PASS .', found)).body).toBe(expected);
    expect((await send('PASS', found, { call: { kind: 'search', name: 'Grep' } })).body).toBe(expected);
  });

  test('a minified match is cut between characters', async () => {
    const { body } = await send('rg -n x', `a.js:1:${'🙂'.repeat(2000)}`);
    expect(body).toMatch(/^a\.js:1:(🙂)+\[[\d,]+ characters left out\](🙂)+$/u);
  });

  test('paths lose only what they share', async () => {
    const { body } = await send(
      'find .',
      `README.md\n${times(12, (n) => `./packages/shop/src/p${n % 2}/f${n}.ts`)}\nLICENSE`,
    );
    expect(body).toBe(`README.md\n[prefix ./packages/shop/src/]\n${times(12, (n) => `  p${n % 2}/f${n}.ts`)}\nLICENSE`);
  });

  test('ls -l names an owner once', async () => {
    const { body } = await send(
      'ls -l',
      times(12, (n) => `-rw-r--r--  1 builder  staff   ${n}0 Jan  5 10:00 a  b${n}`),
    );
    expect(body).toBe(`[owner builder:staff]\n${times(12, (n) => `-rw-r--r-- ${n}0 Jan  5 10:00 a  b${n}`)}`);
  });

  test('a tree keeps its depths', async () => {
    const { body } = await send(
      'tree',
      times(20, (n) => `├── d${n}\n│   └── f${n}`),
    );
    expect(body).toBe(times(20, (n) => `  d${n}\n    f${n}`));
  });

  test('a table row with an empty cell keeps its columns', async () => {
    const row = (a, b, c) => `${a.padEnd(24)}${b.padEnd(24)}${c}`;
    const gap = row('db', '', 'up');
    const { body } = await send('docker ps', `${times(9, (n) => row(`web${n}`, '80/tcp', 'up'))}\n${gap}`);
    expect(body).toBe(`${times(9, (n) => `web${n}  80/tcp  up`)}\n${gap}`);
  });
});

describe('logs and traces', () => {
  test('like entries go, and a failed status is not like the others', async () => {
    const entry = (n) => `10:00:${n + 10} GET /items/${n} ${n === 20 ? 503 : 200} in ${n}ms`;
    expect((await send('docker logs web', times(40, entry))).body).toBe([0, 1, 20, 39].map(entry).join('\n'));
  });

  test("a trace keeps its first frames and the project's own", async () => {
    const library = (n) => `    at step${n} (/app/node_modules/lib/index.js:${n}:1)`;
    const own = '    at total (/app/src/cart.js:9:1)';
    const { body } = await send('node app', `TypeError: x\n${times(9, library)}\n${own}\n${times(4, library)}`);
    expect(body).toBe(`TypeError: x\n${times(3, library)}\n    [6 library frames]\n${own}\n    [4 library frames]`);
  });

  test("Python's trace keeps its last frames", async () => {
    const frame = (n) => `  File "/venv/site-packages/lib/m${n}.py", line 1, in f\n    return g${n}()`;
    const { body } = await send('./manage', `Traceback (most recent call last):\n${times(9, frame)}\nKeyError: 1`);
    expect(body).toBe(
      `Traceback (most recent call last):\n    [6 library frames]\n${[6, 7, 8].map(frame).join('\n')}\nKeyError: 1`,
    );
  });

  test('repeats and progress', async () => {
    const bars = times(20, (n) => `pull [${'='.repeat(n).padEnd(20)}] ${n * 5}%`);
    const { body } = await send('./wait', `${bars}\n${'waiting\nfor the port\n'.repeat(30)}done`);
    expect(body).toBe(`${bars.split('\n').at(-1)}\nwaiting\nfor the port\n[last 2 lines repeated 29 more times]\ndone`);
  });
});

describe('JSON', () => {
  const links = Object.fromEntries([...'abcdefgh'].map((name) => [`${name}_url`, `https://api.example.com/${name}`]));
  const hunk = '@@ -1,2 +1,2 @@\n a\n-b\n+c';
  const record = (id) => ({
    id,
    node_id: 'x',
    ...links,
    html_url: `https://example.com/${id}`,
    line: null,
    diff_hunk: hunk,
    body: `Note ${id}\n<!-- bot -->`,
    user: { login: 'dev', id: 1, node_id: 'y', ...links },
  });

  test("an API's records lose their plumbing, and stay JSON", async () => {
    const { body } = await send('gh api repos/a/b/pulls/1/comments', JSON.stringify([1, 2].map(record)));
    const kept = (id) => ({ id, html_url: `https://example.com/${id}`, diff_hunk: hunk, body: `Note ${id}` });
    expect(JSON.parse(body)).toEqual([
      { ...kept(1), user: { login: 'dev', id: 1 } },
      { ...kept(2), user: '[same as above]' },
    ]);
  });

  test('the answer to a write keeps its outcome, and a search with fields is no write', async () => {
    const answer = JSON.stringify(record(7));
    const { body } = await send('gh api repos/a/b/comments -f body="Note 7"', answer);
    expect(JSON.parse(body)).toEqual({ id: 7, html_url: 'https://example.com/7' });
    expect((await send('gh api -X GET search -f q=a', answer)).body).toContain('Note 7');
  });

  test('other JSON loses only its indentation, and no digit', async () => {
    const rows = times(30, (n) => `    {\n      "id": 9007199254740993${n},\n      "v": null\n    },`).slice(0, -1);
    const { body } = await send('', `Found:\n[\n${rows}\n]\ndone`, { call: { kind: 'mcp', name: 'mcp__db__query' } });
    expect(body).toBe(`Found:\n[${rows.replace(/\s/g, '')}]\ndone`);
  });

  test('JSON that is cut off passes', async () => {
    expect((await send('gh api x | head -c 900', JSON.stringify([1, 2].map(record)).slice(0, 900))).replaced).toBe(
      false,
    );
  });
});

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
});
