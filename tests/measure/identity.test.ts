// Inputs in which a request's identity is hard to tell. Each is counted rightly, or is listed with its cause.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { count, report } from './counted.ts';
import { claude, codex, gemini, jsonl, START, scratchFolder } from './transcripts.ts';

const DAY = 86_400;
const BOTH = expect.stringContaining('both are counted');
const ONCE = expect.stringContaining('taken for a copy');
const UNKNOWN_SHARE = expect.stringContaining('unknown part of its parent');

const tokens = (input_tokens) => ({ input_tokens, output_tokens: input_tokens / 10 });
const event = (info, at) => codex.row('event_msg', { type: 'token_count', info }, at);
const total = (input, at) => event({ total_token_usage: tokens(input) }, at);
const last = (input, at) => event({ last_token_usage: tokens(input) }, at);
const both = (sum, input, at) => event({ total_token_usage: tokens(sum), last_token_usage: tokens(input) }, at);
const rollout = (id, at, rows, meta) => [codex.row('session_meta', { id, ...meta }, at), ...rows];
const fork = (id, parent, at, rows) => rollout(id, at, rows, { forked_from_id: parent });
const parent = rollout('A', 0, [total(1000, 10), total(3000, 20)]);

describe('Codex forks that log only totals', () => {
  test.each([
    ['replays its parent', [total(1000, 100), total(3000, 100), total(3500, 130)]],
    ['replays its parent’s last total', [total(3000, 100), total(3500, 130)]],
    ['goes on from its parent’s total', [total(3200, 130), total(3500, 140)]],
    ['starts afresh', [total(200, 130), total(500, 140)]],
  ])('one that %s', async (_, rows) => {
    for (const name of ['0.jsonl', 'b.jsonl'])
      expect(await count({ 'a.jsonl': parent, [name]: fork('B', 'A', 100, rows) })).toMatchObject({
        input: 3500,
        output: 350,
        skipped: [],
      });
  });

  test('a fork of a fork, while the parent goes on', async () => {
    const files = {
      'a.jsonl': [...parent, total(3100, 110)],
      'b.jsonl': fork('B', 'A', 100, [total(3500, 130)]),
      'c.jsonl': fork('C', 'B', 200, [total(3570, 230)]),
    };
    expect(await count(files)).toMatchObject({ input: 3670, by: { A: 3, B: 1, C: 1 }, skipped: [] });
  });

  test('a thread that goes on in a second file', async () => {
    for (const rows of [[total(3500, 130)], [total(3000, 100), total(3500, 130)]])
      for (const name of ['0.jsonl', 'b.jsonl'])
        expect(await count({ 'a.jsonl': parent, [name]: rollout('A', 100, rows) })).toMatchObject({ input: 3500 });
  });

  test('the parent’s share is unknown for two forks without it, and for a fork from an earlier turn', async () => {
    const [b, c] = [fork('B', 'A', 100, [total(3500, 130)]), fork('C', 'A', 100, [total(1500, 130)])];
    expect(await count({ 'b.jsonl': b })).toMatchObject({ input: 3500, skipped: [] });
    expect((await count({ 'b.jsonl': b, 'c.jsonl': c })).skipped).toEqual([UNKNOWN_SHARE]);
    expect(await count({ 'a.jsonl': parent, 'c.jsonl': c })).toMatchObject({ input: 3500, skipped: [UNKNOWN_SHARE] });
  });
});

describe('Codex forks that do not name their parent', () => {
  const history = (first, second) => [both(1000, 1000, first), both(3000, 2000, second)];
  const files = (rows) => ({
    '0.jsonl': rollout('B', 100, [...rows, both(3500, 500, 150)]),
    'a.jsonl': rollout('A', 0, history(10, 20)),
  });

  test('a replay is known by being written at once, or by times from before the fork', async () => {
    for (const rows of [history(100, 100), history(10, 20)])
      expect(await count(files(rows))).toMatchObject({ input: 3500, by: { A: 2, B: 1 }, skipped: [] });
  });

  test('with neither, both are counted and listed', async () => {
    expect(await count(files(history(110, 120)))).toMatchObject({ input: 6500, skipped: [BOTH] });
  });

  test('turn ids decide, with or without the parent', async () => {
    const id = (n) => `0199000${n}-0000-7000-8000-000000000000`;
    const session = (n, turn) =>
      rollout(id(n), 0, [codex.row('turn_context', { turn_id: id(turn) }), ...history(n * 10, n * 11)]);
    const inputOf = async (a, b) => {
      const { input, skipped } = await count({ 'a.jsonl': a, 'b.jsonl': b });
      return [input, ...skipped];
    };
    expect(await inputOf(session(3, 2), session(1, 2))).toEqual([3000]);
    expect(await inputOf(session(3, 2), session(4, 2))).toEqual([3000]);
    expect(await inputOf(session(1, 2), session(3, 4))).toEqual([6000]);
  });

  test('a fork that names its parent, which is gone, and not its grandparent', async () => {
    const rows = fork('C', 'gone', 100, history(100, 100));
    expect(await count({ ...files([]), '0.jsonl': rows })).toMatchObject({ input: 3000, skipped: [] });
  });

  test('two sessions that only start alike are two', async () => {
    const session = (id, at) => rollout(id, at, [both(1000, 1000, at + 5)]);
    expect(await count({ 'a.jsonl': session('A', 0), 'b.jsonl': session('B', 9) })).toMatchObject({
      input: 2000,
      skipped: [],
    });
  });
});

describe('Codex totals', () => {
  const recorded = (sum, input, at) =>
    codex.row('token_usage_record', { usage: tokens(input), thread_token_usage: tokens(sum) }, at);

  test.each([
    ['alone', (sum, _, at) => [total(sum, at)]],
    ['with each request’s counts', (...args) => [both(...args)]],
    ['with records', (...args) => [recorded(...args), both(...args)]],
  ])('that restart and reach the same figures, %s', async (_, rowsOf) => {
    const run = (at) => [...rowsOf(1000, 1000, at), ...rowsOf(3000, 2000, at + 5)];
    const rows = [...run(10), ...run(50)];
    const replay = fork(
      'B',
      'A',
      100,
      rows.map((row, n) => ({ ...row, timestamp: START + 100_000 + n })),
    );
    const files = { 'a.jsonl': rollout('A', 0, rows), 'copy.jsonl': rollout('A', 0, rows), 'fork.jsonl': replay };
    expect(await count(files)).toMatchObject({ input: 6000, by: { A: 4 }, skipped: [] });

    const folder = scratchFolder();
    const path = folder.write('.codex/sessions/a.jsonl', rollout('A', 0, run(10)));
    await report(folder);
    appendFileSync(path, jsonl(run(50)));
    expect((await report(folder)).input).toBe(6000);
  });

  test('a restart that shows only in the cached tokens', async () => {
    const cached = event({ total_token_usage: { ...tokens(1000), cached_input_tokens: 900 } }, 10);
    expect(await count({ 'a.jsonl': rollout('A', 0, [cached, total(1500, 20)]) })).toMatchObject({ output: 250 });
  });

  test('requests that share a timestamp, and a fork’s replay of them', async () => {
    for (const rows of [(at) => [last(1000, at), last(2000, at)], (at) => [total(1000, at), total(3000, at)]]) {
      const files = { 'a.jsonl': rollout('A', 0, rows(10)), 'b.jsonl': fork('B', 'A', 100, rows(100)) };
      expect(await count(files)).toMatchObject({ requests: 2, input: 3000, skipped: [] });
    }
  });

  test('rows with the same time and counts are one, and are listed', async () => {
    for (const rows of [rollout('A', 0, [last(3000, 10), last(3000, 10)]), [...parent, ...parent]])
      expect(await count({ 'a.jsonl': rows })).toMatchObject({ input: 3000, skipped: [ONCE] });
  });

  test('an export of 0.1.0 has a request with no total under its time', async () => {
    const rows = [[`A:${START + 10_000}`, START + 10_000, 1000, 0, 0, 0, 100]];
    const groups = [{ host: 'codex', session: 'A', project: '', model: 'gpt-5.4', api: 'openai', rows }];
    const exported = JSON.stringify({ format: 'toolkit-usage', schemaVersion: 1, groups });
    expect((await count({ 'a.jsonl': rollout('A', 0, [last(1000, 10)]), 'e.json': exported })).input).toBe(1000);
  });
});

test.each([
  ['a Codex rollout', (n) => [both(1000, 1000, n * DAY)], 2000],
  ['codex exec', (n) => [{ type: 'turn.completed', usage: tokens(n * 1000) }], 3000],
  ['Gemini CLI', (n) => [gemini.reply('1', { input: n * 1000 })], 3000],
  ['Claude Code', (n) => [{ type: 'result', subtype: 'success', usage: tokens(n * 1000) }], 3000],
])('same-named files that name no session are two, and a copy of one is not a third: %s', async (_, rows, input) => {
  const files = { 'x/run.jsonl': rows(1), 'y/run.jsonl': rows(2), 'z/run.jsonl': rows(2) };
  expect(await count(files)).toMatchObject({ requests: 2, input, skipped: [] });
});

describe('Claude Code behind a gateway', () => {
  const LONG = 'msg_01AbCdEfGhIjKlMnOpQrStUv';
  const UUID = '6f1c2a34-0000-4000-8000-000000000000';
  const pair = (id, first, second) => ({
    'a.jsonl': [claude.reply(id, { input: 100, output: 10, ...first })],
    'b.jsonl': [claude.reply(id, { input: 100, output: 10, session: 's2', at: DAY, ...second })],
  });

  test.each([
    ['the same row id', 'm1', { uuid: UUID }, { uuid: UUID }, 1, []],
    ['no request id or row id', 'm1', {}, {}, 2, [BOTH]],
    ['another output', 'm1', {}, { output: 20 }, 2, []],
    ['the same request id', LONG, { requestId: 'r1' }, { requestId: 'r1' }, 1, []],
    ['the same row id', LONG, { uuid: UUID }, { uuid: UUID }, 1, []],
    ['another request id', LONG, { requestId: 'r1' }, { requestId: 'r2' }, 2, []],
    ['another request id at the same moment', LONG, { requestId: 'r1' }, { requestId: 'r2', at: 0 }, 2, []],
    ['no request id or row id', LONG, {}, {}, 1, [ONCE]],
    ['another output', LONG, {}, { output: 20 }, 2, [BOTH]],
    ['the rest of its stream', LONG, {}, { output: 20, at: 2 }, 1, [ONCE]],
  ])('the same input with %s, under the id %s', async (_, id, first, second, requests, skipped) => {
    expect(await count(pair(id, first, second))).toMatchObject({ requests, skipped });
  });

  test('in one file, a request id or a prompt parts two replies with the same id and input', async () => {
    const reply = (output, at, rest) => claude.reply(LONG, { input: 100, output, at, ...rest });
    const inFile = (...rows) => count({ 'a.jsonl': rows });
    expect((await inFile(reply(10, 0, { requestId: 'r1' }), reply(10, 5, { requestId: 'r2' }))).output).toBe(20);
    expect((await inFile(reply(10, 0), claude.user('Again.'), reply(20, 5))).output).toBe(30);
    expect(await inFile(reply(10, 0), claude.result('t', 'ok'), reply(20, 5))).toMatchObject({
      output: 20,
      skipped: [],
    });
  });

  test('a doubt names the file of the later request, in every run', async () => {
    const folder = scratchFolder();
    for (const [name, rows] of Object.entries(pair('m1'))) folder.write(`.claude/projects/p/${name}`, rows);
    for (let run = 0; run < 2; run++)
      expect((await report(folder, { where: true })).skips).toEqual([
        { path: join(folder.root, '.claude/projects/p/b.jsonl'), reason: BOTH, count: 1 },
      ]);
  });
});

describe('Gemini CLI', () => {
  const reply = (input, output, seconds) => gemini.reply('1', { input, output }, { timestamp: START + seconds * 1000 });

  test.each([
    ['written again', reply(100, 10, 0), 1, []],
    ['reused', reply(200, 10, 60), 2, []],
    ['reused at the same moment', reply(200, 10, 0), 2, []],
    ['reused with the same input', reply(100, 20, 60), 2, []],
    ['reused with the same counts', reply(100, 10, 60), 2, [BOTH]],
  ])('an id that is %s in a session', async (_, second, requests, skipped) => {
    const rows = [gemini.start('a'), reply(100, 10, 0), second, second];
    expect(await count({ 'a.jsonl': rows })).toMatchObject({ requests, skipped });
  });

  test('a chat that is copied into a new session under new times is listed', async () => {
    const files = {
      'a.jsonl': [gemini.start('a'), reply(100, 10, 0)],
      'b.jsonl': [gemini.start('b'), reply(100, 10, DAY)],
    };
    expect((await count(files)).skipped).toEqual([BOTH]);
  });
});

test('endings count in any case', async () => {
  const files = {
    'A.JSONL': [claude.reply('m1', { input: 1 })],
    'b.Jsonl.GZ': gzipSync(jsonl([claude.reply('m2', { input: 20 })])),
    'C.JSON': JSON.stringify({ sessionId: 'g', messages: [gemini.reply('g1', { input: 300 })] }, null, 2),
    'message/ses_1/msg_1.JSON': JSON.stringify({
      role: 'assistant',
      time: { created: START },
      tokens: { input: 4000 },
    }),
    'notes.JSONL': [{ note: 1 }],
  };
  expect(await count(files)).toMatchObject({ input: 4321, skipped: ['not a transcript of a known host'] });
});
