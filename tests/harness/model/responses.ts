import { sendEvents } from './mock.ts';

const CALL_OUTPUTS = ['function_call_output', 'custom_tool_call_output'];

/** Besides the usual steps: `{ script }` is a program for code mode, and `namespace` goes with an MCP server's `tool`. */
export function itemFor(step, number) {
  const call_id = `call_${number}`;
  if (step.script) return { type: 'custom_tool_call', call_id, name: 'exec', input: step.script };
  if (!step.tool) {
    return {
      type: 'message',
      id: `msg_${number}`,
      role: 'assistant',
      content: [{ type: 'output_text', text: step.text }],
    };
  }
  const { tool: name, namespace, input } = step;
  return { type: 'function_call', call_id, name, namespace, arguments: JSON.stringify(input) };
}

export const responses = {
  isTurn: (request) => request.method === 'POST' && new URL(request.url, 'http://mock').pathname.endsWith('/responses'),
  answer(_body, response, step, number) {
    const id = `resp_${number}`;
    const { inputTokens = 100 } = step;
    const usage = { input_tokens: inputTokens, output_tokens: 10, total_tokens: inputTokens + 10 };
    sendEvents(response, [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', output_index: 0, item: itemFor(step, number) },
      { type: 'response.completed', response: { id, usage } },
    ]);
  },
  /** A client that tried a WebSocket falls back to HTTP at once on 426. */
  answerAside: (request, _body, response) => response.writeHead(request.headers.upgrade ? 426 : 404).end(),
  resultsIn: (body) =>
    body.input
      .filter(({ type }) => CALL_OUTPUTS.includes(type))
      .map(({ output }) => ({ text: typeof output === 'string' ? output : output.map(({ text }) => text).join('') })),
};
