// A scripted model for tool-loop.js. It makes two calls, expands one line of what was shortened, and quotes that line.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** @param {{ content: string | { content: string }[] }[]} messages */
function nextAnswer(messages) {
  const last = messages.at(-1)?.content;
  const call = (/** @type {string} */ id, /** @type {string} */ name, /** @type {object} */ input) => ({
    type: 'tool_use',
    id,
    name,
    input,
  });
  if (!Array.isArray(last))
    return [call('a', 'bash', { command: 'rm -rf build' }), call('b', 'bash', { command: 'npm test' })];
  const result = last.at(-1)?.content ?? '';
  const id = /expand (\w+)\]$/.exec(result)?.[1];
  return id
    ? [call('c', 'expand', { id, lines: '43' })]
    : [{ type: 'text', text: `They pass, such as:${result.trimEnd()}` }];
}

export async function startMockModel() {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const content = nextAnswer(JSON.parse(body).messages);
    const usage = { input_tokens: Math.ceil(body.length / 4), output_tokens: 20 };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ id: 'msg', type: 'message', role: 'assistant', model: 'mock', content, usage }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}`, close: () => server.close() };
}
