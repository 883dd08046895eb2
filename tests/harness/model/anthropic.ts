import { sendEvents } from './mock.ts';

const isMessages = (request) => new URL(request.url, 'http://mock').pathname.endsWith('/messages');

function textOf(content) {
  return typeof content === 'string' ? content : content.map((block) => block.text ?? '').join('');
}

function answer(body, response, step, number) {
  const [block, delta] = step.tool
    ? [
        { type: 'tool_use', id: `toolu_${number}`, name: step.tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(step.input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: step.text },
      ];
  const usage = { input_tokens: step.inputTokens ?? 100, output_tokens: 10, ...step.usage };
  // A step with a `signature` thinks first.
  const thinking = step.signature
    ? [
        { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '' } },
        { type: 'content_block_delta', index: 0, delta: { type: 'thinking_delta', thinking: 'Hm.' } },
        { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: step.signature } },
        { type: 'content_block_stop', index: 0 },
      ]
    : [];
  const index = step.signature ? 1 : 0;
  sendEvents(response, [
    {
      type: 'message_start',
      message: { id: `msg_${number}`, type: 'message', role: 'assistant', model: body.model, content: [], usage },
    },
    ...thinking,
    { type: 'content_block_start', index, content_block: block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
    { type: 'message_delta', delta: { stop_reason: step.tool ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]);
}

export const anthropic = {
  /** Requests with no tools are the host's own errands, such as a title for the session. */
  isTurn: (request, body) => isMessages(request) && body.tools?.length > 0,
  answer,
  answerAside(request, body, response) {
    if (isMessages(request)) return answer(body, response, { text: 'Aside.' }, 0);
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"input_tokens":1}');
  },
  resultsIn: (body) =>
    body.messages
      .flatMap(({ content }) => (Array.isArray(content) ? content : []))
      .filter(({ type }) => type === 'tool_result')
      .map((block) => ({ text: textOf(block.content), isError: block.is_error === true })),
};
