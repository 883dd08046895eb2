import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { noisyTestRun } from '../../harness/samples.ts';
import { Sandbox } from '../../harness/sandbox.ts';

const RUN = `${noisyTestRun()}\n`;
let box: Sandbox;
const toolkit = (args, options) => box.run(box.launcher, args, options);

beforeAll(async () => {
  box = Sandbox.create({ keep: true });
  await box.install('hooks', '--host', 'claude');
});
afterAll(() => box?.dispose());

function writeRules(text) {
  const folder = join(box.project, '.toolkit', 'rules');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'own.toml'), text);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
}

describe('filter', () => {
  test('--explain names what fired on stderr, and expand restores the input', async () => {
    const { stdout, stderr } = await toolkit(['filter', '--command', 'npm test', '--explain'], { input: RUN });
    expect(stderr).toMatch(/passing-tests: .*\n {2}escapes: /s);
    expect((await toolkit(['expand', noticeIdIn(stdout)])).stdout).toBe(RUN);
  });

  test('--explain names the switch', async () => {
    const result = await toolkit(['filter', '--command', 'TOOLKIT_RAW=1 npm test', '--explain'], { input: RUN });
    expect(result).toMatchObject({ stdout: RUN, stderr: expect.stringContaining('asks for raw output') });
  });

  test('invalid UTF-8 passes byte for byte', async () => {
    const input = Buffer.concat([Buffer.from(RUN), Buffer.from([0xff, 0xfe])]);
    const { stdout } = await toolkit(['filter', '--command', 'npm test'], { input, encoding: 'buffer' });
    expect(input.equals(stdout)).toBe(true);
  });

  test("--test runs the manual's rule, and fails on a wrong example, as status does", async () => {
    const manual = readFileSync(join(import.meta.dirname, '../../../packs/hooks/README.md'), 'utf8');
    const [, rule] = /```toml\n(\[\[rule\]\].*?)```/s.exec(manual);
    writeRules(rule);
    expect(await toolkit(['filter', '--test'])).toMatchObject({ exitCode: 0, stdout: 'ok    terraform: 1 example\n' });
    writeRules(rule.replace('Refreshing state', 'Nothing'));
    expect(await toolkit(['filter', '--test'])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/^FAIL {2}terraform .*at line 1/),
    });
    await toolkit(['config', 'trust', '--yes']);
    expect(await box.status()).toMatchObject({
      exitCode: 1,
      state: 'degraded',
      reason: expect.stringContaining('rule "terraform"'),
    });
  });

  test('status says where filtering is switched off', async () => {
    const { packs } = await box.json(['status'], { env: { TOOLKIT_HOOKS_FILTER_ENABLED: 'false' } });
    expect(packs[0]).toMatchObject({
      state: 'inert',
      reason: 'filtering is switched off by TOOLKIT_HOOKS_FILTER_ENABLED',
    });
  });

  test('a payload of an unknown shape changes nothing', async () => {
    const input = JSON.stringify({ version: 99, hook_event_name: 'PostToolUse', tool: { output: RUN } });
    expect(await toolkit(['hook', 'claude'], { input })).toMatchObject({ exitCode: 0, all: '' });
  });
});

describe('run', () => {
  const node = (script, ...args) => ['--', process.execPath, '-e', script, '--', ...args];

  test('keeps arguments, stdin, the two streams and the exit status', async () => {
    const script =
      'console.error(JSON.stringify(process.argv.slice(1))); process.stdin.pipe(process.stdout); process.exitCode = 3';
    const args = ['a b', '', '--help', '--json', '$HOME', '*'];
    const { exitCode, stdout, stderr } = await toolkit(['run', '--hold', '60', ...node(script, ...args)], {
      input: RUN,
    });
    expect([exitCode, JSON.parse(stderr)]).toEqual([3, args]);
    expect(stdout).toMatch(
      /^\[100 passing tests left out\]\nError: the cache .*200 passing tests \(the command failed\)/s,
    );
  });

  test.skipIf(process.platform === 'win32')('streams a server, and passes a signal on', async () => {
    const script =
      "process.on('SIGTERM', () => { console.log(' bye'); process.exit(7) }); process.stdout.write('ready>'); setInterval(() => {}, 99)";
    const running = toolkit(['run', ...node(script)]);
    await once(running.stdout, 'data');
    running.kill('SIGTERM');
    expect(await running).toMatchObject({ exitCode: 7, stdout: 'ready> bye\n' });
  });

  test.skipIf(process.platform === 'win32')('dies of the signal that its program died of', async () => {
    const result = await toolkit(['run', ...node("console.log('last'); process.kill(process.pid, 'SIGHUP')")]);
    expect(result).toMatchObject({ signal: 'SIGHUP', stdout: 'last\n' });
  });

  test.skipIf(process.platform === 'win32')(
    'keeps the order after 2>&1, and a background job does not hold it',
    async () => {
      // The job waits on stdin, which closes only when the command has ended.
      const script = 'exec 3<&0; for n in 1 2 3; do echo out$n; echo err$n > /dev/stderr; done; (read line <&3) &';
      const running = box.run('/bin/sh', ['-c', '"$0" run -- /bin/sh -c "$1" 2>&1', box.launcher, script], {
        stdin: 'pipe',
      });
      expect(await running).toMatchObject({ exitCode: 0, stdout: 'out1\nerr1\nout2\nerr2\nout3\nerr3\n' });
    },
  );

  test.skipIf(process.platform === 'win32')('a background job lives on, and its later output arrives', async () => {
    const script = '(while [ ! -e go ]; do /bin/sleep 0.1; done; echo late) & echo early';
    await box.run('/bin/sh', ['-c', '"$0" run -- /bin/sh -c "$1" > log 2>&1; : > go', box.launcher, script]);
    await expect.poll(() => readFileSync(join(box.project, 'log'), 'utf8'), { timeout: 20_000 }).toBe('early\nlate\n');
  });

  test('passes megabytes of binary output byte for byte', async () => {
    const script = 'process.stdout.write(Buffer.alloc(9e6, Buffer.from([0xff, 0, 10])))';
    const { stdout } = await toolkit(['run', ...node(script)], { encoding: 'buffer' });
    expect(Buffer.alloc(9e6, Buffer.from([0xff, 0, 10])).equals(stdout)).toBe(true);
  });

  test('exits 127 for a program that is not there', async () => {
    expect(await toolkit(['run', '--', 'no-such-program'])).toMatchObject({
      exitCode: 127,
      stderr: expect.stringContaining('no-such-program was not found'),
    });
  });
});
