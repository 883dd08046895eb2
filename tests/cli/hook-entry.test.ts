import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { PAGE_CHARACTERS } from '../../core/session/expand-tool.ts';
import { connectToServer } from '../../core/system/mcp-client.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { Sandbox } from '../harness/sandbox.ts';

const box = Sandbox.create({ keep: true });
beforeAll(() => box.install('hooks', '--host', 'claude'));
afterAll(() => box.dispose());

let calls = 0;
function payload(stdout = noisyTestRun()) {
  const id = `call-${++calls}`;
  const call = { tool_name: 'Bash', tool_use_id: id, tool_input: { command: 'npm test' } };
  const tool_response = { stdout, stderr: '', interrupted: false };
  return { hook_event_name: 'PostToolUse', session_id: id, cwd: box.project, ...call, tool_response };
}

const hook = (input, options) => box.run(box.launcher, ['hook', 'claude'], { input, ...options });
const serve = (cwd = box.project) => connectToServer({ command: box.launcher, args: ['mcp'] }, cwd, box.env);
const database = () => new Sqlite(join(box.dataDir, 'data', 'toolkit.db'));
const UNCHANGED = { exitCode: 0, stdout: '', stderr: '' };

test('a command hook shortens, and records the decision with its sizes', async () => {
  const sent = payload();
  const { stdout } = await hook(`\uFEFF${JSON.stringify(sent)}`, { env: { NODE_OPTIONS: '--require /missing.js' } });
  const short = JSON.parse(stdout).hookSpecificOutput.updatedToolOutput.stdout;
  const db = database();
  expect(
    db.prepare("SELECT * FROM decisions WHERE call_id = ? AND feature = 'filter'").all(sent.tool_use_id),
  ).toMatchObject([
    {
      action: 'replace',
      bytes_before: Buffer.byteLength(noisyTestRun()),
      bytes_after: Buffer.byteLength(short),
      archive_id: noticeIdIn(short),
    },
  ]);
  db.close();
});

test.each([
  ['nothing', () => ''],
  ['garbage', () => Buffer.from([0xff, 0, 0x7b, 0x80])],
  ['another shape', () => '{"tool_response": [1]}'],
  ['half a surrogate pair', () => JSON.stringify(payload(`${noisyTestRun()}\ud83d`))],
  ['50 MB', () => JSON.stringify(payload('ok 1 passes\n'.repeat(4_400_000)))],
])('a command hook that gets %s changes nothing', async (_name, input) => {
  expect(await hook(input())).toMatchObject(UNCHANGED);
});

test('while toolkit is off, a hook changes nothing and records nothing', async () => {
  await box.toolkit(['off']);
  onTestFinished(() => box.toolkit(['on']));
  const before = box.snapshot();
  expect(await hook(JSON.stringify(payload()))).toMatchObject(UNCHANGED);
  expect(box.snapshot()).toEqual(before);
});

test('a command hook answers though its input is never closed', async () => {
  const running = box.run(box.launcher, ['hook', 'claude'], { stdin: 'pipe' });
  running.stdin.write(JSON.stringify(payload()));
  expect((await running).stdout).toContain('updatedToolOutput');
});

test('a locked database or a broken config lets the result through', async () => {
  const db = database().exec('BEGIN IMMEDIATE');
  expect(await hook(JSON.stringify(payload()))).toMatchObject(UNCHANGED);
  db.close();
  expect(await hook(JSON.stringify(payload()), { env: { TOOLKIT_ARCHIVE_MAX_MB: 'lots' } })).toMatchObject(UNCHANGED);
});

test('damaged files in the cache are not loaded', async () => {
  await hook(JSON.stringify(payload()));
  const cached = readdirSync(join(box.dataDir, 'cache')).map((name) => join(box.dataDir, 'cache', name));
  expect(cached.length).toBeGreaterThanOrEqual(2);
  for (const file of cached) writeFileSync(file, Buffer.alloc(statSync(file).size, 7).fill(0, 0, 999));
  expect((await hook(JSON.stringify(payload()))).stdout).toContain('updatedToolOutput');
});

test('the server lists only expand, and outlives garbage and 50 MB', async () => {
  await using server = await serve();
  expect(await server.toolNames()).toEqual(['expand']);
  expect(await server.call('hook', { host: 'claude', ...payload(), tool_response: '{"stdout' })).toBe('');
  expect(await server.call('hook', { host: '__proto__' })).toBe('');
  expect(await server.call('hook', { host: 'claude', ...payload('x'.repeat(50e6)) })).toBe('');
  expect(await server.call('hook', { host: 'claude', ...payload() })).toContain('updatedToolOutput');
  await expect(server.call('expand', { id: 7 })).rejects.toThrow('not valid at id');
});

test("the tool sees only its own project's originals, and gives a long one in parts", async () => {
  const long = noisyTestRun(4000);
  const id = noticeIdIn((await box.toolkit(['filter', '--command', 'npm test'], { input: long })).stdout);
  await using elsewhere = await serve(box.home);
  await expect(elsewhere.call('expand', { id })).rejects.toThrow('in this project');

  await using server = await serve();
  const [, first, offset] = /^(.*)\n\[toolkit: .* offset (\d+)\]$/s.exec(await server.call('expand', { id }));
  expect(first.length).toBeLessThanOrEqual(PAGE_CHARACTERS);
  expect(first + (await server.call('expand', { id, offset: Number(offset) })) === long).toBe(true);
});

test('the server answers what it was sent, and exits, when its input ends', async () => {
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const messages = [{ method: 'server/discover' }, { method: 'initialize', params }, { method: 'tools/list' }];
  const input = messages
    .map((message, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...message })}\n`)
    .join('not json\n');
  const { stdout, exitCode } = await box.run(box.launcher, ['mcp'], { input });
  const answers = stdout.trim().split('\n').map(JSON.parse);
  expect(answers.find(({ id }) => id === 2).result.tools).toMatchObject([
    { name: 'expand', annotations: { readOnlyHint: true } },
  ]);
  expect(exitCode).toBe(0);
});

test('the server exits when its output breaks, though its input stays open', async () => {
  const running = box.run(box.launcher, ['mcp'], { stdin: 'pipe', buffer: false, all: false });
  running.stdout.destroy();
  running.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`);
  expect((await running).exitCode).toBe(0);
});

test.skipIf(process.platform === 'win32')(
  'a reader that stops early sees no fault, and a slow one the end',
  async () => {
    const original = noisyTestRun(9000);
    const id = noticeIdIn((await box.toolkit(['filter', '--command', 'npm test'], { input: original })).stdout);
    const piped = (reader) =>
      box.run('/bin/sh', ['-c', `"$0" expand ${id} | ${reader}`, box.launcher], { env: { PATH: '/usr/bin:/bin' } });
    expect(await piped('head -c 5')).toMatchObject({ stdout: original.slice(0, 5), stderr: '' });
    expect((await piped('{ dd bs=1 count=1 2>/dev/null; sleep 1; cat; }')).stdout === original).toBe(true);
  },
);

test('a saving is counted from what the host would have delivered', async () => {
  const sent = payload('start');
  const persistedOutputPath = box.write('tool-results/long.txt', noisyTestRun(2000));
  await hook(JSON.stringify({ ...sent, tool_response: { ...sent.tool_response, persistedOutputPath } }));
  const db = database();
  const row = db.prepare("SELECT * FROM decisions WHERE call_id = ? AND action = 'replace'").get(sent.tool_use_id);
  db.close();
  expect(row.bytes_before).toBeLessThan(3000);
});

test.skipIf(process.platform === 'win32')('all that an install and its hooks wrote is for the owner alone', () => {
  const paths = ['', ...readdirSync(box.dataDir, { recursive: true })].map((name) => join(box.dataDir, name));
  expect(paths.filter((path) => (statSync(path).mode & 0o077) !== 0)).toEqual([]);
});
