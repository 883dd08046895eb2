import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { wireFor, wires } from '../../core/wires/registry.ts';
import { tap } from '../../packs/proxy/forward/tap.ts';
import { misshapen, runs } from './inputs.ts';

const ids = ['a', 'b'];
const resultOf = (id) => `result ${id} "é"\n`;
const input = { command: 'ls', content: 'x'.repeat(400) };
const fn = { name: 'Bash', arguments: JSON.stringify(input) };
const REQUESTS = {
  '/v1/messages': {
    system: [{ type: 'text', text: 'Rules.', cache_control: { type: 'ephemeral' } }],
    tools: [{ name: 'mcp__toolkit__expand' }],
    messages: ids.flatMap((id) => [
      { role: 'assistant', content: [{ type: 'tool_use', id, name: 'Bash', input }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: resultOf(id) }] },
    ]),
  },
  '/v1/responses': {
    tools: [{ name: 'mcp__toolkit__expand' }],
    input: ids.flatMap((call_id) => [
      { type: 'function_call', call_id, ...fn },
      { type: 'function_call_output', call_id, output: resultOf(call_id) },
    ]),
  },
  '/v1/chat/completions': {
    messages: ids.flatMap((id) => [
      { role: 'assistant', tool_calls: [{ id, function: fn }] },
      { role: 'tool', tool_call_id: id, content: resultOf(id) },
    ]),
  },
};

const withoutMarks = (body) =>
  JSON.stringify(JSON.parse(body), (key, value) => (key === 'cache_control' ? undefined : value));

test.each(Object.keys(REQUESTS))('%s: an odd request is left unread, or edited in its one place', async (path) => {
  let edited = 0;
  const property = fc.property(
    misshapen(fc.constant({ model: 'm', ...REQUESTS[path] })),
    fc.nat(2),
    (request, indent) => {
      const body = Buffer.from(JSON.stringify(request, null, indent));
      const prompt = wireFor(path).read(body);
      if (!prompt) return;
      prompt.offered('expand');
      expect(prompt.rewrite({})).toEqual(body);
      for (const use of prompt.history.uses) {
        expect([use.callAt, use.inputBytes, use.resultAt, use.resultBytes].every((n) => n >= 0)).toBe(true);
        const original = prompt.original(use, 'result');
        if (original !== resultOf(use.call.id)) continue;
        edited++;
        const after = prompt.rewrite({ replace: [{ use, part: 'result', text: 'stub' }], anchors: [use] });
        expect(withoutMarks(after)).toBe(withoutMarks(body).replace(JSON.stringify(original), '"stub"'));
      }
    },
  );
  await fc.assert(property, runs(200));
  expect(edited).toBeGreaterThan(100);
});

const usage = {
  input_tokens: 9,
  output_tokens: 4,
  cache_read_input_tokens: 2,
  input_tokens_details: { cached_tokens: 3 },
};
const EVENTS = [
  {
    type: 'message_start',
    message: { id: 'é', model: 'm', usage: { ...usage, cache_creation: { ephemeral_1h_input_tokens: 1 } } },
  },
  {
    type: 'message_delta',
    usage: { output_tokens: 8 },
    input_transformations: [{ reason: 'prefix_binding_mismatch' }],
  },
  { type: 'response.completed', response: { id: 'é', model: 'm', usage } },
  {
    id: 'é',
    model: 'm',
    usage: { prompt_tokens: 9, completion_tokens: 4, prompt_tokens_details: { cached_tokens: 3 } },
  },
  { responseId: 'é', usageMetadata: { promptTokenCount: 9, cachedContentTokenCount: 3, candidatesTokenCount: 4 } },
];

test('usage is the same however a stream is cut into packets, and is never negative or a fraction', async () => {
  const stream = fc.tuple(misshapen(fc.constant(EVENTS)), fc.constantFrom('\n', '\r\n'));
  const property = fc.asyncProperty(
    fc.constantFrom(...wires),
    stream,
    fc.integer({ min: 1, max: 200 }),
    async (wire, [events, eol], size) => {
      const bytes = Buffer.from(events.map((event) => `data: ${JSON.stringify(event)}${eol}${eol}`).join(''));
      const read = (length) => {
        const packets = Array.from({ length: Math.ceil(bytes.length / length) }, (_, n) =>
          bytes.subarray(n * length, (n + 1) * length),
        );
        return tap(Object.assign(Readable.from(packets), { headers: {} }), wire);
      };
      const reply = await read(size);
      expect(reply).toEqual(await read(bytes.length));
      for (const count of Object.values(reply.usage ?? {}))
        expect(Number.isInteger(count) && count >= 0, `${count}`).toBe(true);
    },
  );
  await fc.assert(property, runs(150));
});
