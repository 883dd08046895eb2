// Turns a transcript back into the requests that its host sent. What a transcript leaves out (the starting prompt,
// reasoning, reminders) is filler, sized so that each request is as large as it was billed.
import { contextOf } from '../../core/prices/usage.ts';

const filler = (bytes) => 'x'.repeat(Math.max(1, Math.round(bytes)));

function parsed(input) {
  try {
    const value = JSON.parse(input);
    return value && typeof value === 'object' ? value : { input };
  } catch {
    return { input };
  }
}

const anthropic = {
  path: '/v1/messages',
  route: 'claude',
  text: (role, text) => [role, { type: 'text', text }],
  thought: (answer) => [['assistant', answer.content[0]]],
  call: ({ call, input }) => ['assistant', { type: 'tool_use', id: call.id, name: call.name, input: parsed(input) }],
  result: ({ call, delivered, result }) => [
    'user',
    { type: 'tool_result', tool_use_id: call.id, content: delivered, is_error: result.failed },
  ],
  body(model, start, items, hour) {
    const mark = { cache_control: { type: 'ephemeral', ttl: hour ? '1h' : '5m' } };
    const messages = [];
    for (const [role, block] of items) {
      if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
      messages.at(-1).content.push(block === items.at(-1)[1] ? { ...block, ...mark } : block);
    }
    const system = ['Agent.', start].map((text) => ({ type: 'text', text, ...mark }));
    return { model, tools: [{ name: 'mcp__toolkit__expand' }], system, messages };
  },
};

const openai = {
  path: '/responses',
  route: 'codex',
  text: (role, content) => [role, { role, content }],
  thought: () => [['assistant', { type: 'reasoning' }]],
  call: ({ call, input }) => [
    'assistant',
    input.startsWith('{')
      ? { type: 'function_call', call_id: call.id, name: call.name, arguments: input }
      : { type: 'custom_tool_call', call_id: call.id, name: call.name, input },
  ],
  result: ({ call, delivered }) => ['user', { type: 'function_call_output', call_id: call.id, output: delivered }],
  body: (model, start, items) => ({
    model,
    tools: [{ type: 'function', name: 'mcp__toolkit__expand' }],
    input: [{ role: 'developer', content: start }, ...items.map(([, item]) => item)],
  }),
};

/** `send(request, dialect, body)` returns the provider's answer. */
export async function play(events, { bytesPerToken, modelOf, send }) {
  const dialect = events[0].thread.host === 'codex' ? openai : anthropic;
  const results = new Map(events.flatMap((event, at) => (event.type === 'result' ? [[event.call.id, at]] : [])));
  const seen = new Set();
  const open = new Map();
  let [items, bytes, start, hour] = [[], 0, undefined, false];
  const add = (item, size) => {
    items.push(item);
    bytes += size + 20;
  };

  for (const [at, event] of events.entries()) {
    if (event.type === 'compaction' && !event.calls) {
      [items, bytes] = [[], 0];
      open.clear();
    } else if (event.type === 'text') {
      add(dialect.text(event.role === 'assistant' ? 'assistant' : 'user', event.text), Buffer.byteLength(event.text));
    } else if (event.type === 'call' && results.get(event.call.id) > at && !open.has(event.call.id)) {
      open.set(event.call.id, events[results.get(event.call.id)]);
      add(dialect.call(event), Buffer.byteLength(event.input));
    } else if (event.type === 'request' && !event.aside && !seen.has(event.id)) {
      seen.add(event.id);
      for (const result of open.values()) add(dialect.result(result), Buffer.byteLength(result.delivered));
      open.clear();
      const billed = contextOf(event.usage) * bytesPerToken;
      start ??= filler(billed - bytes);
      const missing = billed - start.length - bytes;
      if (missing > 0 || items.at(-1)?.[0] !== 'user') add(dialect.text('user', filler(missing)), Math.max(1, missing));
      if (event.usage.cacheWrite > 0) hour = event.usage.cacheWrite1h * 2 >= event.usage.cacheWrite;
      const answer = await send(event, dialect, dialect.body(modelOf(event.model), start, items, hour));
      for (const item of dialect.thought(answer)) add(item, 0);
    }
  }
}
