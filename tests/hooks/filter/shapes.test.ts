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
    expect(body).toBe(`[30 passing tests left out]\n${rest}`);
    expect(text).toContain('left out 30 passing tests.');
  });

  test('Surefire', async () => {
    const passing = (n) =>
      `[INFO] Running C${n}Test\n[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in C${n}Test`;
    const rest =
      '[INFO] Running DTest\n[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE!';
    expect((await send('mvn test', `${times(9, passing)}\n${rest}`)).body).toBe(
      `[9 passing test files left out]\n${rest}`,
    );
  });

  test('RSpec', async () => {
    const rest =
      '    rounds (FAILED - 1)\n\nFailures:\n\n  1) Cart rounds\n\nFinished in 0.1 seconds\n31 examples, 1 failure';
    const { body } = await send('rspec -fd', `Cart\n  #add\n${times(30, (n) => `    adds item ${n}`)}\n${rest}`);
    expect(body).toBe(`Cart\n  #add\n[30 passing tests left out]\n${rest}`);
  });

  test('what an RSpec example prints is not taken for an example', async () => {
    const run = (more) =>
      `Cart\n${times(30, (n) => `  adds item ${n}`)}\n  ${more}\n\nFinished in 0.1 seconds\n31 examples, 0 failures`;
    expect((await send('rspec -fd', run('charged 42 cards\n  retries'))).text).toContain('charged 42 cards');
    expect((await send('rspec -fd', run('raises an error'))).body).not.toContain('raises an error');
  });

  test("Gradle's started tests go with their outcome, and one that hangs stays", async () => {
    const passing = (n) => `CartTest > adds${n} STARTED\n\nCartTest > adds${n} PASSED\n`;
    const { body } = await send('gradle test', `> Task :test\n\n${times(30, passing)}\nCartTest > waits STARTED`);
    expect(body).toBe('> Task :test\n\n[30 passing tests left out]\n\nCartTest > waits STARTED');
  });

  test("Go's packages become a count, and coverage stays", async () => {
    const rest = 'ok  \tshop/tax\t0.1s\tcoverage: 80.0% of statements\nFAIL\tshop/pay [build failed]';
    const run = `?   \tshop/cmd\t[no test files]\n${times(12, (n) => `ok  \texample.com/shop/p${n}\t(cached)`)}\n${rest}`;
    expect((await send('go test ./...', run)).body).toBe(
      `?   \tshop/cmd\t[no test files]\n[12 passing packages left out]\n${rest}`,
    );
  });

  test('many Go packages that ran no tests are listed by name', async () => {
    const three = (n) =>
      `?   \tex.com/shop/a${n}\t[no test files]\nok  \tex.com/shop/b${n}\t0.1s\nok  \tex.com/shop/c${n}\t0.1s [no tests to run]`;
    expect((await send('go test ./...', times(4, three))).body).toBe(
      '[no test files] in ex.com/shop/: a0 a1 a2 a3\n[4 passing packages left out]\n[no tests to run] in ex.com/shop/: c0 c1 c2 c3',
    );
  });

  test.each(['    a_test.go:9: 17.25 per second', 'got: 3'])(
    'a Go test that prints "%s" keeps its start and its outcome',
    async (printed) => {
      const quiet = (n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`;
      const loud = `=== RUN   TestRate\n${printed}\n--- PASS: TestRate (0.00s)`;
      const { body } = await send('go test -v', `${times(12, quiet)}\n${loud}\n${times(12, quiet)}`);
      expect(body).toBe(`[12 passing tests left out]\n${loud}\n[12 passing tests left out]`);
    },
  );

  test("a test that hangs is not cleared by another package's test of the same name", async () => {
    const passing = times(12, (n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`);
    const hung = '=== RUN   Test3\nFAIL\tshop/a\t600.0s';
    expect((await send('go test -v', `${hung}\n${passing}`)).body).toBe(`${hung}\n[12 passing tests left out]`);
  });

  test.each([
    ['steps beside a smaller test run', `${times(20, (n) => `  ✓ migrated table t${n} 12ms`)}\n  3 passing (9ms)`],
    ['statuses', times(20, (n) => `ok ${200 + (n % 3) * 2} /health/service-${n}`)],
    ['health checks', times(20, (n) => `db${n} (primary) ... ok`)],
    ['an audit', times(20, (n) => `PASS rule ${n}: 3 of 9 hosts are exempt`)],
  ])('%s are not tests', async (_, text) => {
    expect((await send('./check', text)).text).toBe(text);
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
    expect(body).toBe('[30 passing tests left out]\r\nPassed!\r\nTotal: 30');
  });
});

describe('builds', () => {
  test.each([
    ['cargo', (n) => `   Compiling dep${n} v0.1.0`],
    ['pip', (n) => `Requirement already satisfied: dep${n} in ./venv (from shop) (1.0)`],
    ['go', (n) => `go: downloading example.com/dep${n} v1.0.0`],
    ['Maven', (n) => `Downloaded from central: https://example.com/dep${n}.jar (2 kB)`],
    ['CMake', (n) => `[ ${n + 10}%] Building C object f${n}.c.o`],
    ['apt', (n) => `Setting up dep${n} (1.0-1) ...`],
  ])('%s: the last step stays, to say what the error is about', async (_, step) => {
    expect((await send('make', `${times(30, step)}\nerror: no room`)).body).toBe(
      `[29 build steps left out]\n${step(29)}\nerror: no room`,
    );
  });

  test('a build that stops short keeps the steps that may be under way', async () => {
    const step = (n) => `   Compiling dep${n} v0.1.0`;
    const { body } = await send('timeout 9 cargo build', times(40, step), { failed: true });
    expect(body).toBe(`[23 build steps left out]\n${times(17, (n) => step(n + 23))}`);
  });

  test('make names the directory that a message is about', async () => {
    const quiet = (n) => `make[1]: Entering directory '/a/${n}'\n  CC      f.o\nmake[1]: Leaving directory '/a/${n}'`;
    const loud = "make[1]: Entering directory '/a/b'\n  CC      f.o\nf.c:1:1: error: no";
    expect((await send('make', `${times(9, quiet)}\n${loud}`)).body).toBe(
      `[26 build steps left out]\nmake[1]: Leaving directory '/a/8'\n${loud}`,
    );
  });

  test("tsc's errors are grouped by file and code, and each keeps its place and message", async () => {
    const error = (file, n) =>
      n % 2
        ? `${file}(${n},7): error TS2304: Cannot find name '${file[4]}'.`
        : `${file}(${n},1): error TS2322: Bad ${file[4]}.\n  Why.`;
    const places = (from, column) => times(75, (n) => `(${2 * n + from},${column})`).replaceAll('\n', ' ');
    const files = ['src/a/cart.ts', 'src/b/cart.ts'];
    const { body } = await send('tsc', files.map((file) => times(150, (n) => error(file, n))).join('\n'), {
      failed: true,
    });
    const grouped = (file) =>
      `${file}: error TS2322 [75 times]\n  ${places(0, 1)}: Bad ${file[4]}.\n    Why.\n` +
      `${file}: error TS2304 [75 times]\n  ${places(1, 7)}: Cannot find name '${file[4]}'.`;
    expect(body).toBe(files.map(grouped).join('\n'));
  });

  test('one tsc error in many files is said once', async () => {
    const { body } = await send(
      'tsc',
      times(30, (n) => `f${n}.ts(1,2): error TS2307: Cannot find module 'x'.`),
    );
    expect(body).toBe(`error TS2307: Cannot find module 'x'. [30 times]\n${times(30, (n) => `  f${n}.ts(1,2)`)}`);
  });

  test('a familiar warning loses its excerpt, and an error never does', async () => {
    const excerpt = (n) => `    1 | int f${n}(void){ int unused${n}; return 0; }\n      |                   ^~~~~~~`;
    const heading = (n) => `f${n}.c:1:19: warning: unused variable ‘unused${n}’ [-Wunused-variable]`;
    const error = (n) => `g${n}.c:1:19: error: ‘x’ undeclared\n${excerpt(n)}`;
    const { body } = await send('make', `${times(8, (n) => `${heading(n)}\n${excerpt(n)}`)}\n${times(5, error)}`);
    expect(body).toBe(
      `${times(8, (n) => (n < 2 ? `${heading(n)}\n${excerpt(n)}` : `${heading(n)}\n    [1 quoted source line left out]`))}\n${times(5, error)}`,
    );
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
      `On branch main\n${abort}\n[3 git notices left out]\n${paths}`,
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

  test('push keeps its verdict, and the count at which it stopped', async () => {
    const counting = (verb) => Array.from({ length: 20 }, (_, n) => `${verb} objects:  ${n}% (${n}/99)`).join('\r');
    const rest = 'remote: error: hook declined\nTo ../r.git\n ! [remote rejected] main -> main';
    const run = `Enumerating objects: 9, done.\n${counting('Counting')}, done.\n${counting('Writing')}\n${rest}`;
    expect((await send('git push', run)).body).toBe(`[2 git notices left out]\nWriting objects:  19% (19/99)\n${rest}`);
  });

  test('a diffstat keeps additions and deletions apart', async () => {
    const stat = (padding) =>
      `${times(12, (n) => ` f${n}.ts${padding} | 12 ${'+'.repeat(n).padEnd(12, '-')}`)}\n 12 files changed`;
    expect((await send('git diff --stat', stat(' '.repeat(30)))).body).toBe(stat(''));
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

  test('a minified match keeps what was searched for, and stays whole if nobody knows what that was', async () => {
    const line = `a.js:1:${'🙂'.repeat(2000)}apiKey=1${'🙂'.repeat(2000)}`;
    const gap = '(🙂)+\\[[\\d,]+ characters left out\\](🙂)+';
    expect((await send('rg -n apikey -i', line)).body).toMatch(new RegExp(`^a\\.js:1:${gap}apiKey=1${gap}$`, 'u'));
    expect((await send('rg -n "a.iKey"', line)).replaced).toBe(false);
  });

  test('no line comes to stand under a heading that is not its own', async () => {
    const paths = times(12, (n) => `packages/shop/src/f${n}.ts`);
    expect((await send('./list', `${paths}\n  other.ts`)).body).toMatch(/f11\.ts\n\[end of prefix\]\n {2}other\.ts$/);
    const found = `${times(12, (n) => `cart-items.ts:${n}:a`)}\n7:of another file`;
    expect((await send('grep -rn a .; grep -n o b.ts', found)).text).toBe(found);
  });

  test('paths lose only what they share', async () => {
    const { body } = await send(
      'find .',
      `README.md\n${times(12, (n) => `./packages/shop/src/p${n % 2}/f${n}.ts`)}\nLICENSE`,
    );
    expect(body).toBe(`README.md\n[prefix ./packages/shop/src/]\n${times(12, (n) => `  p${n % 2}/f${n}.ts`)}\nLICENSE`);
  });
});

describe('traces and terminals', () => {
  test("a trace keeps its first frames and the project's own", async () => {
    const library = (n) => `    at step${n} (/app/node_modules/lib/index.js:${n}:1)`;
    const own = '    at total (/app/src/cart.js:9:1)';
    const { body } = await send('node app', `TypeError: x\n${times(9, library)}\n${own}\n${times(4, library)}`);
    expect(body).toBe(
      `TypeError: x\n${times(3, library)}\n    [6 library frames left out]\n${own}\n    [4 library frames left out]`,
    );
  });

  test("Python's trace keeps its last frames, and those of a project that is installed", async () => {
    const frame = (name) => (n) => `  File "/venv/site-packages/${name}/m${n}.py", line 1, in f\n    return g${n}()`;
    const start = 'Traceback (most recent call last):\n  File "/src/my-shop/manage.py", line 1, in f';
    const trace = (name) => `${start}\n${times(9, frame(name))}\nKeyError: 1`;
    expect((await send('./manage', trace('lib'))).body).toBe(
      `${start}\n    [6 library frames left out]\n${[6, 7, 8].map(frame('lib')).join('\n')}\nKeyError: 1`,
    );
    expect((await send('./manage', trace('my_shop'))).replaced).toBe(false);
  });

  test('repeats and progress', async () => {
    const bars = times(20, (n) => `pull [${'='.repeat(n).padEnd(20)}] ${n * 5}%`).split('\n');
    const { body } = await send('./wait', `${bars.join('\r')}\n${'waiting\nfor the port\n'.repeat(30)}done`);
    expect(body).toBe(`${bars.at(-1)}\nwaiting\nfor the port\n[last 2 lines repeated 29 more times]\ndone`);
  });

  test.each([
    ['rows that end in a carriage return', times(30, (n) => `item ${n},${n * 3} EUR`).replaceAll('\n', '\r')],
    ['a bar for each item', times(30, (n) => `disk ${n} [####........] ${n}%`).replaceAll('\n', '\r')],
    ['samples of one gauge', times(30, (n) => `Load: ${n}% [####........]`)],
  ])('%s are no progress', async (_, text) => {
    expect((await send('./report', text)).text).toBe(text);
  });

  test.each([
    ['a diff of words', 'Not equal: "\x1b[41m46\x1b[0m\x1b[42m28\x1b[0m"'],
    ['the sides of a comparison', 'Expected: "\x1b[1mtotal\x1b[0m"\nReceived: "total"'],
    ['a state', '\x1b[31m● db\x1b[0m'],
  ])('colours stay where they are all that shows %s', async (_, lines) => {
    const { body } = await send('./check', `${times(30, (n) => `\x1b[32m● web${n}\x1b[0m`)}\n${lines}`);
    expect(body).toBe(`${times(30, (n) => `● web${n}`)}\n${lines}`);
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

  test.each(['gh api repos/a/b/pulls/1/comments', 'gh api repos/a/b/comments -f body="Note 7"'])(
    '%s keeps every value',
    async (command) => {
      const records = [1, 2].map(record);
      expect(JSON.parse((await send(command, JSON.stringify(records, null, 2))).body)).toEqual(records);
    },
  );

  test('JSON loses only its indentation, and no digit', async () => {
    const rows = times(30, (n) => `    {\n      "id": 9007199254740993${n},\n      "v": null\n    },`).slice(0, -1);
    const { body } = await send('', `Found:\n[\n${rows}\n]\ndone`, { call: { kind: 'mcp', name: 'mcp__db__query' } });
    expect(body).toBe(`Found:\n[\n${rows.replace(/\s/g, '').replaceAll('},', '},\n')}\n]\ndone`);
  });

  test('JSON that is cut off passes', async () => {
    expect((await send('gh api x | head -c 900', JSON.stringify([1, 2].map(record)).slice(0, 900))).replaced).toBe(
      false,
    );
  });
});
