import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { linesOf } from '../../core/transcripts/lines.ts';
import { RequestSet } from '../../core/transcripts/request-set.ts';
import { transcriptReaders } from '../../hosts/transcripts.ts';
import { claude, codex, gemini, scratchFolder, writeOpenCode } from './transcripts.ts';

async function eventsOf(host, path, reading) {
  return [...(await transcriptReaders[host]()).read(path, reading)];
}

async function billed(host, ...paths) {
  const set = new RequestSet();
  for (const path of paths)
    for (const event of await eventsOf(host, path, { requestsOnly: true }))
      if (event.type === 'request') set.add(event);
  return set.billed();
}

describe('Claude Code', () => {
  test('a message counts once, with its largest output, across a resumed file', async () => {
    const { write } = scratchFolder();
    const first = write('a.jsonl', [claude.reply('m1', { output: 2 }), claude.reply('m1', { output: 240 })]);
    const resumed = write('b.jsonl', [
      claude.reply('m1', { output: 2, session: 's2' }),
      claude.reply('m2', { output: 7, session: 's2' }),
      claude.reply('m3', { output: 9, model: '<synthetic>' }),
    ]);
    const requests = await billed('claude', first, resumed);
    expect(requests.map(({ thread, usage }) => [thread.session, usage.output])).toEqual([
      ['s1', 240],
      ['s2', 7],
    ]);
  });

  test('fast mode counts as a model of its own', async () => {
    const rows = ['m1', 'm2', 'm3'].map((id) => claude.reply(id, { output: 2 }));
    rows[1].message.usage.speed = 'fast';
    const sorted = rows.map(({ message, ...row }) => ({ ...row, message }));
    const requests = await billed('claude', scratchFolder().write('a.jsonl', sorted));
    expect(requests.map(({ model }) => model.endsWith('[fast]'))).toEqual([false, true, false]);
  });

  test('finds the usage of subagents in progress rows, and of compaction calls', async () => {
    const call = (attachment) => claude.row('attachment', { attachment: { type: 'model_call', ...attachment } });
    const path = scratchFolder().write('a.jsonl', [
      claude.row('progress', { data: { agentId: 'a1', message: claude.reply('m1', { write: 5, hour: 3 }) } }),
      call({ sent: { model: 'claude-haiku-4-5', max_tokens: 9 } }),
      call({ came: { requestId: 'r1', usage: { input_tokens: 11 } } }),
    ]);
    expect(await billed('claude', path)).toMatchObject([
      { thread: { agent: 'a1' }, usage: { cacheWrite: 8, cacheWrite1h: 3 } },
      { model: 'claude-haiku-4-5', aside: true, usage: { input: 11 } },
    ]);
  });

  test('pairs results with calls, and gives a hook the whole of an output that the host cut', async () => {
    const preview = '<persisted-output>\nstart';
    const path = scratchFolder().write('a.jsonl', [
      claude.user('fix it'),
      claude.reply('m1', {
        content: [claude.use('t1', 'Bash', { command: 'make' }), claude.use('t2', 'mcp__db__query', {})],
      }),
      claude.result('t1', preview, { toolUseResult: { stdout: 'start and the rest' } }),
      claude.result('t2', [{ type: 'text', text: 'denied' }], { failed: true }),
      claude.row('system', { subtype: 'compact_boundary' }),
    ]);
    expect(await eventsOf('claude', path)).toMatchObject([
      { type: 'text', role: 'user', text: 'fix it' },
      { type: 'request' },
      { type: 'call', call: { kind: 'shell', subject: 'make' } },
      { type: 'call', server: 'db' },
      { type: 'result', delivered: preview, result: { text: 'start and the rest', hostBytes: preview.length } },
      { type: 'result', result: { text: 'denied', failed: true } },
      { type: 'compaction' },
    ]);
  });
});

test('skimming a Claude Code row finds what parsing it does, in any order of fields', async () => {
  const { write } = scratchFolder();
  const shuffled = (object) =>
    fc.shuffledSubarray(Object.entries(object), { minLength: Object.keys(object).length }).map(Object.fromEntries);
  const decoy = { usage: { output_tokens: 999 }, id: 'decoy', content: ['é'], stop_reason: null, type: 'user' };
  const row = fc.tuple(fc.constantFrom('m1', 'm2', 'msg_01AbCdEfGhIjKlMnOpQrStUv'), fc.nat(3)).chain(([id, output]) => {
    const { parentUuid, message, ...rest } = claude.reply(id, {
      output,
      write: 7,
      hour: output * 2,
      cwd: id === 'm1' ? '/wörk' : '/work',
      model: output === 3 ? 'modèle' : 'model',
      requestId: id === 'm2' ? undefined : 'r1',
      content: [claude.use('t', 'X', decoy)],
    });
    const { content, ...others } = { ...message, stop_reason: output === 0 ? null : 'tool_use' };
    const reply = fc
      .oneof(
        fc.constant({ id, model: others.model, content, stop_reason: null, ...others }),
        shuffled({ content, ...others }),
      )
      .chain((inner) => shuffled({ ...rest, message: inner }));
    const progress = {
      ...rest,
      type: 'progress',
      data: {
        message: { type: 'assistant', message },
        normalizedMessages: [decoy],
        type: 'agent_progress',
        agentId: 'a',
      },
    };
    return fc.oneof(reply, fc.constant(progress)).map((fields) => ({ parentUuid, ...fields }));
  });
  await fc.assert(
    fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 6 }), async (rows) => {
      const path = write('a.jsonl', rows);
      const parsed = new RequestSet();
      for (const event of await eventsOf('claude', path)) if (event.type === 'request') parsed.add(event);
      expect(await billed('claude', path)).toEqual(parsed.billed());
    }),
    { numRuns: 300 },
  );
});

describe('Codex', () => {
  test('totals of 500, 500 and 800 that a fork replays count as 800', async () => {
    const { write } = scratchFolder();
    const history = [codex.count(500, 500), codex.count(500, 500), codex.count(800, 300, { cached: 100 })];
    const parent = write('p.jsonl', [...codex.start('p'), ...history]);
    const fork = (id) =>
      write(`${id}.jsonl`, [...codex.start(id, { forked_from_id: 'p' }), ...history, codex.count(850, 50)]);
    expect((await billed('codex', parent)).map(({ usage }) => [usage.input, usage.cacheRead])).toEqual([
      [500, 0],
      [200, 100],
    ]);
    // Two forks that happen to reach the same total each paid for it.
    expect((await billed('codex', fork('f'), fork('g'), parent)).map(({ usage }) => usage.input)).toEqual([
      50, 50, 500, 200,
    ]);
  });

  test('a request comes before its calls, and code mode cannot be replaced', async () => {
    const path = scratchFolder().write('a.jsonl', [
      ...codex.start('p'),
      codex.item('function_call', { name: 'exec_command', call_id: 'c1', arguments: '{"cmd":"ls"}' }),
      codex.item('function_call_output', {
        call_id: 'c1',
        output: 'Wall time: 1\nProcess exited with code 2\nOutput:\nno',
      }),
      codex.count(10, 10),
      codex.item('custom_tool_call', {
        name: 'exec',
        call_id: 'c2',
        input: 'text(await tools.exec_command({cmd:"pwd"}))',
      }),
      codex.item('custom_tool_call_output', { call_id: 'c2', output: [{ text: '/code' }] }),
      codex.count(30, 20),
    ]);
    expect(await eventsOf('codex', path)).toMatchObject([
      { type: 'request', model: 'gpt-5.4' },
      { type: 'call', call: { kind: 'shell', subject: 'ls' } },
      { type: 'result', result: { text: 'no', failed: true }, unreachable: undefined },
      { type: 'request' },
      { type: 'call', call: { subject: 'pwd' } },
      { type: 'result', unreachable: expect.stringContaining('code mode') },
    ]);
  });
});

test('Gemini CLI: a message that is written three times counts once, in either format', async () => {
  const { write } = scratchFolder();
  const tokens = { input: 100, cached: 60, output: 5, thoughts: 2, tool: 1 };
  const call = { id: 'c1', name: 'run_shell_command', args: { command: 'echo hi' } };
  const result = [{ functionResponse: { response: { output: 'Output: hi\nProcess Group PGID: 1' } } }];
  const messages = [[], [call], [{ ...call, result }]].map((toolCalls) => gemini.reply('g1', tokens, { toolCalls }));
  write('app/.project_root', '/code/app\n');
  const lines = write('app/chats/s.jsonl', [gemini.start('s'), { $set: {} }, ...messages]);
  const document = write('app/chats/s.json', JSON.stringify({ ...gemini.start('s'), messages }, null, 2));
  for (const path of [lines, document]) {
    const usage = { input: 41, cacheRead: 60, output: 7 };
    expect(await billed('gemini', path)).toMatchObject([{ thread: { project: '/code/app' }, usage }]);
    const content = (await eventsOf('gemini', path)).filter(({ type }) => type !== 'request');
    expect(content).toMatchObject([{ type: 'call' }, { type: 'result', result: { text: 'hi' } }]);
  }
});

test('OpenCode: reads the database without changing it, and counts a fork’s copies once', async () => {
  const { root, home } = scratchFolder();
  const tokens = { input: 10, output: 4, reasoning: 3, cache: { write: 20, read: 30 } };
  const state = { status: 'completed', input: { command: 'ls' }, output: 'a', metadata: { exit: 1 } };
  const path = writeOpenCode(home, join(root, 'opencode.db'), [
    { id: 's1', messages: [{ id: 'm1', at: 5, tokens, parts: [{ type: 'tool', tool: 'bash', callID: 'c', state }] }] },
    {
      id: 'fork',
      at: 50,
      messages: [
        { id: 'm2', at: 5, tokens },
        { id: 'm3', at: 60, tokens },
      ],
    },
  ]);
  const before = readFileSync(path);
  expect(await billed('opencode', path)).toMatchObject([
    { id: 'm1', usage: { output: 7, cacheWrite: 20 } },
    { id: 'm3' },
  ]);
  expect((await eventsOf('opencode', path))[2]).toMatchObject({ type: 'result', result: { text: 'a', failed: true } });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('lines come back whole across chunks, and one over the limit is left out', async () => {
  const { write } = scratchFolder();
  const lengths = fc.array(fc.constantFrom(0, 1, 70, 2 ** 20 - 1, 2 ** 20, 1_500_000, 2_100_000), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(lengths, async (sizes) => {
      const lines = [...sizes.map((size, at) => String(at).repeat(size)), 'last'];
      const read = Array.from(linesOf(write('a', lines.join('\n')), 0, 2_000_000), ({ bytes }) => bytes?.toString());
      return (
        read.length === lines.length && lines.every((line, at) => read[at] === (line.length > 2e6 ? undefined : line))
      );
    }),
    { numRuns: 20 },
  );
});

test('no row, however odd, makes a reader throw', async () => {
  const { write } = scratchFolder();
  const key = fc.constantFrom(
    'message',
    'payload',
    'content',
    'usage',
    'info',
    'data',
    'attachment',
    'toolCalls',
    'tokens',
    'type',
  );
  const type = fc.constantFrom(
    'assistant',
    'user',
    'progress',
    'attachment',
    'system',
    'response_item',
    'event_msg',
    'gemini',
  );
  const value = fc.anything({
    key,
    maxDepth: 4,
    values: [type, fc.constantFrom(null, -1, 'tool_use', 'message', 'token_count')],
  });
  const rows = (await fc.sample(fc.tuple(type, fc.dictionary(key, value)), { numRuns: 1500 })).map(([name, rest]) => ({
    ...rest,
    type: name,
  }));
  const path = write('a.jsonl', rows);
  for (const host of ['claude', 'codex', 'gemini']) await expect(eventsOf(host, path)).resolves.toBeInstanceOf(Array);
});
