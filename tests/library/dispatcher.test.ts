import { Client } from '@modelcontextprotocol/client';
import { InMemoryTransport, Server } from '@modelcontextprotocol/server';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createFilter } from '../../lib/filters.ts';
import { Budget, Dispatcher, delegate, mcpTools, Registry } from '../../lib/kernel.ts';
import { noisyTestRun } from '../harness/samples.ts';

const tool = (name, run, more) => ({ name, description: '', inputSchema: { type: 'object' }, run, ...more });
const call = (name, input = {}) => ({ id: `id-${name}`, name, input });
const never = () => new Promise(() => {});
const dispatcherOf = (tools, options) => new Dispatcher(new Registry().addAll(tools), options);

describe('hooks', () => {
  async function through(...hooks) {
    const run = vi.fn(({ word }) => `said ${word}`);
    const named = hooks.map((hook, at) => ({ name: `h${at}`, ...hook }));
    const envelope = await dispatcherOf([tool('say', run)], { hooks: named }).call(call('say', { word: 'a' }));
    return { ...envelope, ran: run.mock.calls.length, actions: envelope.steps.map(({ action }) => action).join() };
  }
  const later = { before: () => {}, after: (_call, { text }) => ({ action: 'replace', text: `${text}!` }) };
  const throwing = () => expect.unreachable('the secret');

  test.each([
    [{ action: 'continue' }, { status: 'ok', text: 'said a!', ran: 1, actions: 'continue,continue,replace' }],
    [
      { action: 'replace', input: { word: 'b' } },
      { status: 'ok', text: 'said b!', terminate: false },
    ],
    [
      { action: 'skip', text: 'No.' },
      { status: 'skipped', text: 'No.', ran: 0, terminate: false, actions: 'skip' },
    ],
    [{ action: 'terminate' }, { status: 'skipped', ran: 0, terminate: true, actions: 'terminate' }],
    [{ action: 'deny' }, { status: 'error', ran: 0 }],
    [{ action: 'replace' }, { status: 'error', ran: 0 }],
    [false, { status: 'error', ran: 0 }],
  ])('before: %j', async (answer, expected) => {
    expect(await through({ before: () => answer }, later)).toMatchObject(expected);
  });

  test('after a terminate, the result stands and later hooks still see it', async () => {
    const ended = await through({ after: () => ({ action: 'terminate' }) }, later);
    expect(ended).toMatchObject({ status: 'ok', text: 'said a!', terminate: true });
  });

  test('one that throws lets nothing by, and the model is not told why', async () => {
    expect(await through({ before: throwing })).toMatchObject({
      status: 'error',
      ran: 0,
      text: 'Not run: the hook h0 failed.',
    });
    const { text, error } = await through({ after: throwing });
    expect([text, error.message]).toEqual([
      expect.not.stringMatching(/said|secret/),
      expect.stringContaining('secret'),
    ]);
  });

  test.each([Object.create(null), { big: 1n }, undefined])(
    'whatever is thrown, nothing gets by (%#)',
    async (thrown) => {
      const reject = () => Promise.reject(thrown);
      expect(await through({ before: reject })).toMatchObject({ status: 'error', ran: 0 });
      expect((await through({ after: reject })).text).toContain('withheld');
      expect((await dispatcherOf([tool('t', reject)]).call(call('t'))).status).toBe('error');
    },
  );

  test('one may wait as long as it likes', async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const slow = through({ before: () => new Promise((resolve) => setTimeout(resolve, 600_000, { action: 'skip' })) });
    await vi.advanceTimersByTimeAsync(600_000);
    expect(await slow).toMatchObject({ status: 'skipped', ran: 0 });
  });

  test.each([5000, 17 * 2 ** 20])('what a hook redacts from %d bytes never reaches the archive', async (size) => {
    const archive = new Map();
    const redact = {
      name: 'redact',
      after: (_, { text }) => ({ action: 'replace', text: text.replace('hunter2', '***') }),
    };
    const dispatcher = dispatcherOf([tool('env', () => `hunter2${'x'.repeat(size)}`)], {
      hooks: [redact],
      archive,
      maxBytes: 1000,
    });
    const { text, archiveId } = await dispatcher.call(call('env'));
    expect([text.slice(0, 4), archive.get(archiveId).slice(0, 4), archive.size]).toEqual(['***x', '***x', 1]);
  });

  test('calls after a terminate get envelopes, and do not run', async () => {
    const run = vi.fn(() => 'done');
    const dispatcher = dispatcherOf([tool('a', run)], {
      hooks: [{ name: 'stop', after: () => ({ action: 'terminate' }) }],
    });
    const envelopes = await dispatcher.callAll([call('a'), call('a'), call('a')]);
    expect([envelopes.map(({ status }) => status), run.mock.calls.length]).toEqual([['ok', 'skipped', 'skipped'], 1]);
  });
});

describe('a call', () => {
  const properties = { n: { type: 'integer' }, unit: { enum: ['c', 'f'] } };
  const dispatcher = dispatcherOf([
    tool('typed', (input) => input, { inputSchema: { type: 'object', properties, required: ['n'] } }),
    tool('parsed', (input) => input, { parse: ({ n }) => n ?? expect.unreachable('no n') }),
    tool('cyclic', () => ({ big: 1n })),
  ]);

  test.each([
    [call('typed', { n: 1, unit: 'c' }), 'ok', '{"n":1,"unit":"c"}'],
    [call('typed', { unit: 'k' }), 'error', '"n" is missing; "unit" must be one of ["c","f"]'],
    [call('typed', { n: 1.5 }), 'error', '"n" must be of type integer'],
    [call('typed', [1]), 'error', 'must be an object'],
    [call('parsed', { n: 7 }), 'ok', '7'],
    [call('parsed'), 'error', 'no n'],
    [call('cyclic'), 'error', 'BigInt'],
    [call('constructor'), 'error', 'The tools are: typed, parsed, cyclic, expand.'],
    [{ ...call('typed', { n: 1 }), malformed: 'it was cut' }, 'error', 'could not be read: it was cut'],
  ])('%j is answered with %s', async (made, status, text) => {
    expect(await dispatcher.call(made)).toMatchObject({ callId: made.id, status, text: expect.stringContaining(text) });
  });

  test.each([
    ['returns', () => 'ok', 'ok'],
    ['throws', () => expect.unreachable('broken'), 'error'],
    ['runs out of time', never, 'error'],
    ['is aborted', (abort) => abort.abort() ?? never(), 'error'],
  ])('releases its reservations when the tool %s', async (_, end, status) => {
    const [budget, abort] = [new Budget('run', 100), new AbortController()];
    let scope: unknown;
    const run = (_input, given) => {
      scope = given;
      given.reserve(budget, 30).settle(10);
      given.reserve(budget, 60);
      given.reserve(budget, 60);
      return end(abort);
    };
    const envelope = await dispatcherOf([tool('t', run)], { timeoutMs: 20 }).call(call('t'), { signal: abort.signal });
    expect([envelope.status, envelope.reservations.map(({ state }) => state)]).toEqual([
      status,
      ['settled', 'released', 'refused'],
    ]);
    expect([budget.available, scope.reserve(budget, 1)]).toEqual([90, undefined]);
    expect(scope.signal.aborted).toBe(/time|abort/.test(_));
  });

  test('that is aborted while a hook waits does not run', async () => {
    const [run, abort] = [vi.fn(), new AbortController()];
    const hooks = [{ name: 'ask', before: () => abort.abort() ?? never() }];
    const envelope = await dispatcherOf([tool('t', run)], { hooks }).call(call('t'), { signal: abort.signal });
    expect([envelope.status, run.mock.calls]).toEqual(['skipped', []]);
  });
});

describe('an envelope', () => {
  async function expanded(dispatcher, id) {
    let whole = '';
    for (let offset = 0; offset !== undefined; ) {
      const { text } = await dispatcher.call(call('expand', { id, offset }));
      const [more = '', next] = /\n\[toolkit: [^\n]* offset (\d+)\]$/.exec(text) ?? [];
      whole += text.slice(0, text.length - more.length);
      offset = next && Number(next);
    }
    return whole;
  }

  test('is within its bound and valid Unicode, and all of the original comes back', async () => {
    const piece = fc.tuple(
      fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n', '🙂', '\ud83d', 'error: x\n')),
      fc.nat(300),
    );
    const texts = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.map(([text, n]) => text.repeat(n)).join(''));
    const bounded = async (original, maxBytes, filtered) => {
      const dispatcher = dispatcherOf([tool('bash', () => original)], {
        maxBytes,
        filter: filtered ? createFilter() : undefined,
      });
      const { text, archiveId, originalBytes } = await dispatcher.call(call('bash'));
      expect([Buffer.byteLength(text) <= maxBytes, text.isWellFormed()]).toEqual([true, true]);
      expect(originalBytes).toBe(Buffer.byteLength(original));
      if (archiveId) expect(text).toMatch(new RegExp(`expand ${archiveId}]$`));
      expect(archiveId ? await expanded(dispatcher, archiveId) : text).toBe(original.toWellFormed());
    };
    await fc.assert(fc.asyncProperty(texts, fc.integer({ min: 1000, max: 4000 }), fc.boolean(), bounded), {
      numRuns: 150,
    });
  });

  test('is filtered as a hook would, and its lines can be searched', async () => {
    const dispatcher = dispatcherOf([tool('bash', () => noisyTestRun()), tool('read', () => noisyTestRun())], {
      filter: createFilter(),
    });
    const { text, archiveId: id, steps } = await dispatcher.call(call('bash', { command: 'npm test' }));
    expect([text.length < 400, text.includes('is stale'), steps[0].by]).toEqual([true, true, 'filter']);
    expect((await dispatcher.call(call('expand', { id, grep: 'case 7 ' }))).text).toMatch(/^8:.*case 7 .*\n$/);
    expect((await dispatcher.call(call('read'))).text).toBe(noisyTestRun());
    expect((await dispatcher.call(call('bash', { command: 'cat notes.txt' }))).text).toBe(noisyTestRun());
  });

  test('outlives a broken filter, and keeps its bound without an archive', async () => {
    const broken = () => expect.unreachable('broken');
    const tools = [tool('t', () => 'x'.repeat(2000))];
    expect((await dispatcherOf(tools, { filter: broken }).call(call('t'))).text).toHaveLength(2000);
    const { text } = await dispatcherOf(tools, { maxBytes: 1000, archive: { set: broken } }).call(call('t'));
    expect([text.length <= 1000, text.endsWith('could not be archived]')]).toEqual([true, true]);
  });
});

test('a registry rejects what an API would, and serves skills on demand', async () => {
  const instructions = vi.fn(async () => 'Tag, then push.');
  const registry = new Registry()
    .add(tool('a', never))
    .addSkill({ name: 'release', description: 'Cut one', instructions });
  expect(() => registry.add(tool('a b', never))).toThrow('cannot name a tool');
  expect(() => registry.addAll([tool('b', never), tool('skill', never)])).toThrow('already a tool named "skill"');
  expect(() => dispatcherOf([tool('expand', never)])).toThrow('has its own "expand"');
  const dispatcher = new Dispatcher(registry);
  expect(dispatcher.tools).toMatchObject([
    { name: 'a' },
    { description: expect.stringContaining('- release: Cut one') },
    { name: 'expand' },
  ]);
  expect(instructions).not.toHaveBeenCalled();
  expect((await dispatcher.call(call('skill', { name: 'release' }))).text).toBe('Tag, then push.');
  registry.remove('a');
  expect((await dispatcher.call(call('a'))).status).toBe('error');
});

test("an MCP server's tools, from every page, take the same path", async () => {
  const server = new Server({ name: 's', version: '1' }, { capabilities: { tools: {} } });
  const listed = (name) => ({ name, inputSchema: { type: 'object' } });
  server.setRequestHandler('tools/list', ({ params }) =>
    params?.cursor ? { tools: [listed('fail')] } : { tools: [listed('files.read')], nextCursor: 'next' },
  );
  server.setRequestHandler('tools/call', ({ params }) => ({
    content: [
      { type: 'text', text: `${params.name} ${params.arguments.path}` },
      { type: 'image', data: '', mimeType: 'image/png' },
    ],
    isError: params.name === 'fail',
  }));
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'c', version: '1' });
  await Promise.all([server.connect(theirs), client.connect(ours)]);
  onTestFinished(() => client.close());
  const hooks = [{ name: 'confine', before: () => ({ action: 'replace', input: { path: 'safe' } }) }];
  const dispatcher = dispatcherOf(await mcpTools(client, { prefix: 'fs_' }), { hooks });
  expect(await dispatcher.callAll([call('fs_files_read'), call('fs_fail')])).toMatchObject([
    { status: 'ok', text: 'files.read safe\n[image: image/png]' },
    { status: 'error' },
  ]);
});

describe('a delegate', () => {
  const task = call('helper', { task: 'go' });
  const helper = (run, more) => delegate({ name: 'helper', description: '', run, ...more });

  test("has only its own tools, under the caller's hooks, and can end the caller's run", async () => {
    const seen = [];
    const before = ({ name }, { delegates }) => {
      seen.push([...delegates, name].join('>'));
      return { action: name === 'read' ? 'terminate' : 'continue' };
    };
    const run = async (_task, { dispatcher }) =>
      (await dispatcher.callAll([call('write'), call('read')])).map(({ status }) => status);
    const tools = [tool('read', never), tool('write', never), helper(run, { tools: ['read'] })];
    const envelope = await dispatcherOf(tools, { hooks: [{ name: 'watch', before }] }).call(task);
    expect([envelope.text, envelope.terminate, seen]).toEqual(['["error","skipped"]', true, ['helper', 'helper>read']]);
  });

  test('is charged what it spent, even if it fails, and does not start without room', async () => {
    const budget = new Budget('run', 100);
    const run = vi.fn((_task, { budget: own }) => {
      own.reserve(50).settle();
      expect.unreachable(`${budget.reserved} held, ${own.available} left`);
    });
    const [first, second] = await dispatcherOf([helper(run, { tokens: 80 })], { budget }).callAll([task, task]);
    expect([first.text, second.text]).toEqual([
      expect.stringContaining('80 held, 30 left'),
      'helper needs 80 tokens, and the budget has 50.',
    ]);
    expect([budget.spent, budget.reserved, run.mock.calls.length]).toEqual([50, 0, 1]);
  });

  test('cannot call itself for ever, or call anything once its time is up', async () => {
    const again = async (_task, { dispatcher }) => (await dispatcher.call(task)).text;
    expect((await dispatcherOf([helper(again, { tools: ['helper'] })]).call(task)).text).toContain('5 deep at most');
    expect((await dispatcherOf([helper(again)]).call(task)).text).toContain('no tool named "helper"');
    let kept: unknown;
    const stalling = (_task, { dispatcher }) => {
      kept = dispatcher;
      return never();
    };
    await dispatcherOf([tool('t', () => 'ran'), helper(stalling, { timeoutMs: 5 })]).call(task);
    expect((await kept.call(call('t'))).status).toBe('skipped');
  });
});
