// A tool loop on Anthropic's SDK, against a mock model on loopback.
import Anthropic from '@anthropic-ai/sdk';
import { anthropic, Budget, Dispatcher, Registry } from 'toolkit';
import { createFilter } from 'toolkit/filters';
import { startMockModel } from './mock-model.js';

const registry = new Registry().add({
  name: 'bash',
  description: 'Run a shell command',
  inputSchema: { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] },
  // Stands in for a real shell.
  run: () =>
    Array.from({ length: 300 }, (_, n) => ` ✓ cart.test.ts > case ${n} 2ms\n`)
      .join('')
      .concat('Tests  300 passed'),
});

/** @type {import('toolkit').Hook} */
const noDeletes = {
  name: 'no-deletes',
  before: ({ input }) => (/\brm\b/.test(JSON.stringify(input)) ? { action: 'skip', text: 'Not allowed.' } : undefined),
};

const dispatcher = new Dispatcher(registry, { hooks: [noDeletes], filter: createFilter() });
const budget = new Budget('run', 50_000);
const mock = await startMockModel();
const client = new Anthropic({ baseURL: mock.url, apiKey: 'made-up' });

/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: 'user', content: 'Do the tests pass?' }];
for (;;) {
  // In TypeScript, or on Node 24, `using` does what the `finally` does.
  const reservation = budget.reserve(10_000);
  if (!reservation) throw new Error('The budget is spent.');
  try {
    const tools = anthropic.tools(dispatcher.tools);
    const answer = await client.messages.create({ model: 'mock', max_tokens: 1000, tools, messages });
    reservation.settle(answer.usage.input_tokens + answer.usage.output_tokens);

    const envelopes = await dispatcher.callAll(anthropic.calls(answer));
    messages.push({ role: 'assistant', content: answer.content }, ...anthropic.results(envelopes));
    for (const { name, status, originalBytes, text } of envelopes)
      console.log(`${name}: ${status}, ${Buffer.byteLength(text)} of ${originalBytes} bytes`);
    for (const block of answer.content) if (block.type === 'text') console.log(block.text);
    if (envelopes.length === 0 || envelopes.some(({ terminate }) => terminate)) break;
  } finally {
    reservation[Symbol.dispose]();
  }
}
console.log(`Spent ${budget.spent} tokens, with ${budget.reserved} still reserved.`);
mock.close();
