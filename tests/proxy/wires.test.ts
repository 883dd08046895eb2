import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scan } from '../../core/text/json-span.ts';
import { anthropicMessages } from '../../core/wires/anthropic/wire.ts';
import { bindsHistory } from '../../core/wires/models.ts';
import { ENDPOINTS, endpointFor } from '../../core/wires/providers.ts';
import { spliced, withField, withoutField } from '../../core/wires/splice.ts';
import { admit } from '../../packs/proxy/forward/gate.ts';
import { Provider } from './provider/provider.ts';

const rebuilt = (span) =>
  span.isList
    ? span.items.map(rebuilt)
    : span.isObject
      ? Object.fromEntries(span.children.map((child) => [child.key.text, rebuilt(child)]))
      : span.value;

test('the scanner finds what a parser finds, and no document in a cut one', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.jsonValue({ stringUnit: 'binary' })),
      fc.nat(2),
      fc.nat(),
      async (data, indent, cut) => {
        const body = Buffer.from(JSON.stringify([...data, '\\"\\'], null, indent));
        expect(JSON.stringify(rebuilt(scan(body)))).toBe(JSON.stringify(JSON.parse(body)));
        expect(scan(body.subarray(0, cut % body.length))).toBeUndefined();
      },
    ),
  );
});

test('a field is set or removed wherever it stands', async () => {
  await fc.assert(
    fc.asyncProperty(fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.jsonValue()), fc.nat(2), async (data, indent) => {
      const body = Buffer.from(JSON.stringify(data, null, indent));
      const [root, { b: _b, ...rest }] = [scan(body), JSON.parse(body)];
      expect(JSON.parse(spliced(body, [withField(root, 'b', 1)]))).toEqual({ ...rest, b: 1 });
      if ('b' in data) expect(JSON.parse(spliced(body, [withoutField(root, root.field('b'))]))).toEqual(rest);
    }),
  );
});

test('an edit leaves the bytes around it alone, where printing the JSON again would not', () => {
  const call = '{"type":"tool_use","id":"t","name":"X","input":{"10":1.0,"2":12345678901234567890, "s":"\\u00e9"}}';
  const request = (content) =>
    `{"model":"m","messages":[{"role":"assistant","content":[${call}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"${content}"}]}]}`;
  const prompt = anthropicMessages.read(Buffer.from(request('whole')));
  const body = prompt.rewrite({ replace: [{ use: prompt.history.uses[0], part: 'result', text: 'stub' }] });
  expect(body.toString()).toBe(request('stub'));
});

test('anchors fit any valid set of cache marks, and never take the last', async () => {
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(7), { maxLength: 3 }), fc.nat(9), async (places, hourUntil) => {
      const mark = (at) =>
        [...places, 8].includes(at) && { cache_control: { type: 'ephemeral', ttl: at < hourUntil ? '1h' : '5m' } };
      const turn = (id, at) => [
        { role: 'assistant', content: [{ type: 'tool_use', id, name: 'Read', input: {}, ...mark(at) }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: 'x', ...mark(at + 1) }] },
      ];
      const system = [1, 2].map((at) => ({ type: 'text', text: 'Rules.', ...mark(at) }));
      const request = {
        model: 'm',
        tools: [{ name: 'Read', ...mark(0) }],
        system,
        messages: [3, 5, 7].flatMap((at) => turn(`t${at}`, at)),
      };
      const prompt = anthropicMessages.read(Buffer.from(JSON.stringify(request)));
      const sent = JSON.parse(prompt.rewrite({ anchors: prompt.history.uses.slice(0, 2) }));
      new Provider().answer('/messages', sent, {});
      expect([0, 2, 5].every((at) => sent.messages[at].content[0].cache_control)).toBe(true);
    }),
  );
});

test('only models known to be free count as unbound', () => {
  const free = [
    'claude-sonnet-4-5-20250929',
    'claude-3-7-sonnet',
    'claude-opus-5',
    'claude-sonnet-5-20260301',
    'gpt-5.5',
    ...['gpt-5', 'gpt-5-mini', 'gpt-5-2025-08-07', 'openai/gpt-5.6-sol', 'gpt-6-astra', 'gpt-6.1-sol', 'gpt-4o', 'o3'],
  ];
  const bound = [
    'claude-opus-5-5',
    'claude-fable-5-1',
    'claude-opus-5-6',
    'anthropic/claude-opus-5.5',
    'claude-opus-6',
    'mystery',
    ...['gpt-6.2-sol', 'gpt-6.3-astra', 'openai/gpt-6.10', 'gpt-6-2-sol', 'gpt-7', 'gpt-5.7', 'gpt-60', 'o5'],
    ...['gpt-daybreak-blue-latest', 'codex-auto-review'],
  ];
  expect([...free, ...bound].filter(bindsHistory)).toEqual(bound);
});

test("only credentials of a provider's own shape are bound for its own address", async () => {
  const [anthropic, openai, chatgpt] = [...ENDPOINTS.anthropic, ...ENDPOINTS.openai].map(({ url }) => url);
  const token = 'Bearer eyJh.eyJi.c';
  expect(endpointFor(ENDPOINTS.anthropic, { 'x-api-key': 'sk-ant-made-up' })).toBe(anthropic);
  expect(
    endpointFor(ENDPOINTS.anthropic, { 'x-api-key': 'sk-ant-made-up', authorization: 'Bearer gateway' }),
  ).toBeUndefined();
  expect(endpointFor(ENDPOINTS.openai, { authorization: 'Bearer sk-proj-made-up' })).toBe(openai);
  expect(endpointFor(ENDPOINTS.openai, { authorization: token, 'chatgpt-account-id': '1' })).toBe(chatgpt);
  for (const authorization of [token, 'Bearer sk-ant-made-up', 'Bearer sk-or-v1-made-up', 'Bearer sk-1234']) {
    expect(endpointFor(ENDPOINTS.openai, { authorization })).toBeUndefined();
  }
  // The gate only decides. Nothing is sent here.
  const proxyState = { token: 't', routes: [{ id: 'r', host: 'claude', provider: 'anthropic', paths: {} }] };
  const request = {
    url: '/toolkit/t/r/v1/messages',
    headers: { host: '127.0.0.1:1', authorization: 'Bearer gateway' },
  };
  await expect(admit(request, proxyState)).rejects.toMatchObject({
    status: 401,
    message: expect.not.stringContaining('Bearer'),
  });
});
