import { decode } from '@toon-format/toon';
import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { withWireRequests } from '../../engines/usage/sources/wire-requests.ts';
// Loaded here, since dispatch would count the time that vitest takes for it against its deadline.
import '../../packs/hooks/filter/engine.ts';
import { asToon } from '../../packs/proxy/first-sight/toon.ts';
import { Budgets } from '../../packs/proxy/spend/budgets.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { BOUND, fileText, stage, UNBOUND } from './agent.ts';

const lastResult = ({ blocks }) => blocks.findLast(({ type }) => type === 'tool_result').content;
const rows = Array.from({ length: 40 }, (_, id) => ({ id, name: `user, no. ${id}`, active: id % 2 === 0, team: null }));

describe('at first sight', () => {
  const failed = { name: 'Bash', input: { command: 'npm test' }, content: noisyTestRun(), is_error: true };

  test("a failed command goes through the hooks pack's filters, once, and stays as it was first sent", async () => {
    const { agent, rig } = await stage({ binds: false, packs: ['hooks', 'proxy'] });
    const one = agent(UNBOUND);
    await one.turn(failed);
    const shortened = lastResult(await one.turn({ ...failed, is_error: false }));
    expect(shortened.length).toBeLessThan(failed.content.length / 2);
    expect(shortened).toContain('is stale');
    expect(await rig.expand({ id: noticeIdIn(shortened) })).toBe(failed.content);

    // Rules change, and a prefix must not. The command that passed was its hook's to shorten.
    rig.configure('hooks.filter.enabled = false');
    const { blocks } = await one.turn();
    expect(blocks.flatMap(({ content }) => content ?? [])).toEqual([shortened, failed.content]);
  });

  test.each([
    ['the history is bound', BOUND, ['hooks', 'proxy']],
    ['the hooks pack is not installed', UNBOUND, ['proxy']],
  ])('it passes whole where %s', async (_why, model, packs) => {
    const { agent } = await stage({ packs });
    const one = agent(model);
    await one.turn(failed);
    expect((await one.turn()).untouched).toBe(true);
  });

  test.each([true, false])('a flat table becomes TOON only when asked for (%s), and a file never', async (toon) => {
    const { agent } = await stage({ binds: false, config: toon ? 'proxy.toon = true' : '' });
    const one = agent(UNBOUND);
    const content = JSON.stringify(rows);
    await one.turn({ name: 'mcp__db__query', input: {}, content });
    const table = lastResult(await one.turn({ name: 'Read', input: { file_path: '/users.json' }, content }));
    expect(toon ? decode(table.replace(/\n\[toolkit: .*$/, '')) : JSON.parse(table)).toEqual(rows);
    expect(lastResult(await one.turn())).toBe(content);
  });
});

describe('TOON', () => {
  test.each([
    ['nested rows', JSON.stringify(rows.map((row) => ({ ...row, tags: ['a'] })))],
    ['uneven rows', JSON.stringify([...rows, { other: 1 }])],
    ['an id that parsing would round', JSON.stringify(rows).replace('"id":7', '"id":12345678901234567891')],
    ['a key that stands twice', JSON.stringify(rows).replaceAll('"team"', '"id"')],
    ['cut JSON', JSON.stringify(rows).slice(0, -9)],
  ])('is not used for %s', (_name, json) => expect(asToon(json)).toBeUndefined());

  test('is smaller, and decodes to the same data, whatever the cells hold', async () => {
    const cell = fc.oneof(
      fc.string({ unit: 'grapheme' }),
      fc.constantFrom('true', '1', '', ' a', 'a,b', '- x'),
      fc.integer(),
      fc.boolean(),
    );
    const table = fc.array(fc.record({ first_column: cell, second_column: cell }, { noNullPrototype: true }), {
      minLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(table, async (data) => {
        const text = asToon(JSON.stringify(data));
        expect(decode(text)).toEqual(data);
        expect(text.length).toBeLessThan(JSON.stringify(data).length);
      }),
    );
  });
});

describe('spend limits', () => {
  test.each(['session', 'day', 'project'])(
    "refuse in the wire's format once the %s has spent its dollars",
    async (scope) => {
      const { agent, rig, provider } = await stage({
        config: `proxy.spend = { ${scope}_usd = 0.15, action = "refuse" }`,
      });
      const one = agent(UNBOUND);
      await expect(one.read(30)).rejects.toThrow(new RegExp(`^402 .* of the \\$0.15 for this ${scope}`));
      const spent = rig.records.requests.spentSince(0);
      expect(spent).toBeGreaterThan(0.1);
      expect(spent).toBeLessThanOrEqual(0.15);
      await rig.restart();
      const refused = await one.post();
      expect([refused.headers.get('x-should-retry'), (await refused.json()).error.type]).toEqual([
        'false',
        'billing_error',
      ]);
      expect((await agent(UNBOUND).post()).status).toBe(scope === 'session' ? 200 : 402);
      provider.now += 32 * 86_400_000;
      expect((await one.post()).status).toBe(scope === 'session' ? 402 : 200);
    },
  );

  test.each([
    [UNBOUND, 'for this day'],
    ['claude-not-yet-priced', 'has no known price'],
  ])('warn by default, once for each session (%s)', async (model, words) => {
    const { agent, rig } = await stage({ config: 'proxy.spend.day_usd = 0.01' });
    const one = agent(model);
    const response = await one.post();
    expect([response.status, response.headers.get('x-toolkit-warning')]).toEqual([200, expect.stringContaining(words)]);
    const take = () => rig.records.sessions.takeWarning({ host: 'claude', session: one.session });
    expect(take()).toContain(words);
    await one.turn();
    expect(take()).toBeUndefined();
  });

  test('count what is under way, and release what failed', () => {
    const budgets = new Budgets();
    const limits = [{ scope: 'day', usd: 1, key: 'day', spent: () => 0 }];
    using first = budgets.reserve(limits, 0.1);
    {
      using failing = budgets.reserve(limits, 0.6);
      using crowded = budgets.reserve(limits, 0.6);
      expect([failing.excess, crowded.excess]).toEqual([undefined, expect.stringContaining('$0.70')]);
    }
    first.settle(0.3);
    expect([0.8, 0.7].map((usd) => budgets.reserve(limits, usd).excess === undefined)).toEqual([false, true]);
  });

  test('charge nothing for requests that the upstream turned down', async () => {
    const { agent, provider } = await stage({ config: 'proxy.spend = { day_usd = 0.1, action = "refuse" }' });
    const one = agent(UNBOUND);
    const answer = vi.spyOn(provider, 'answer').mockImplementation(() => expect.unreachable('overloaded'));
    for (let n = 0; n < 5; n++) expect((await one.post()).status).toBe(500);
    answer.mockRestore();
    expect((await one.post()).status).toBe(200);
  });
});

describe.each([
  [
    '/responses',
    (id, name, input, output) => [
      { type: 'reasoning', encrypted_content: `sealed-${id}` },
      { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) },
      { type: 'function_call_output', call_id: id, output },
    ],
    (input) => ({
      input: [{ role: 'developer', content: 'Deferred tool namespaces:\n- mcp__toolkit: Ours\n' }, ...input],
    }),
  ],
  [
    '/chat/completions',
    (id, name, input, content) => [
      {
        role: 'assistant',
        tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
      },
      { role: 'tool', tool_call_id: id, content },
    ],
    (messages) => ({ tools: [{ type: 'function', function: { name: 'toolkit_expand' } }], messages }),
  ],
])('on %s', (path, turn, wrap) => {
  test('old results and inputs become stubs, the rest stays, and the prefix holds', async () => {
    const { provider, rig } = await stage({ config: 'proxy.archive.age = 5' });
    rig.announce('s', 'codex');
    const items = [...turn('w', 'write', { filePath: '/a.ts', content: fileText('written') }, 'Done.')];
    const sent = [];
    for (let n = 0; n < 32; n++) {
      items.push(...turn(`c${n}`, 'exec_command', { cmd: `cat ${n}` }, fileText(n)));
      provider.now += 10_000;
      const body = JSON.stringify({ model: 'gpt-5.5', ...wrap(items) });
      await (await fetch(rig.url('codex') + path, { method: 'POST', headers: { 'session-id': 's' }, body })).text();
      sent.push(provider.last.raw.toString());
    }
    const changes = sent.filter((body, at) => at > 0 && !body.startsWith(sent[at - 1].slice(0, -2)));
    expect(changes.length).toBeGreaterThan(0);
    expect(changes.length).toBeLessThan(4);
    const arrived = (provider.last.body.input?.slice(1) ?? provider.last.body.messages).map((item) =>
      JSON.stringify(item),
    );
    const changed = arrived.filter((item, at) => item !== JSON.stringify(items[at]));
    expect(arrived).toHaveLength(items.length);
    expect(changed.every((item) => noticeIdIn(item) && !item.includes('sealed-'))).toBe(true);
    expect(changed[0]).toContain('/a.ts');
    expect(await rig.expand({ id: noticeIdIn(changed[1]) })).toBe(fileText(0));
  });
});

test('usage from the wire is counted once beside the transcripts', () => {
  const request = (id, host, input, output, at = 0) => ({
    ...{ id, at, thread: { host, session: id } },
    usage: { input, cacheWrite: 0, cacheRead: 900, output },
  });
  const transcribed = [
    request('msg_1', 'claude', 5, 1),
    request('a:1', 'codex', 7, 9),
    request('direct', 'codex', 8, 9),
  ];
  const relayed = [
    request('msg_1', 'claude', 5, 240),
    request('resp_1', 'codex', 7, 9, 4000),
    request('resp_retried', 'codex', 7, 3, 5000),
    request('resp_next_day', 'codex', 8, 9, 86_400_000),
  ];
  expect(withWireRequests(transcribed, relayed).map(({ id, usage }) => `${id} ${usage.output}`)).toEqual([
    'msg_1 240',
    'a:1 9',
    'direct 9',
    'resp_retried 3',
    'resp_next_day 9',
  ]);
});
