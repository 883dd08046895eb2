const isGeneration = (request) => /:(streamG|g)enerateContent/.test(request.url);

function answer(_body, response, step) {
  const part = step.tool
    ? { functionCall: { name: step.tool, args: step.input }, thoughtSignature: 'made-up' }
    : { text: step.text };
  const { inputTokens = 100 } = step;
  const chunk = {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP', index: 0 }],
    usageMetadata: { promptTokenCount: inputTokens, candidatesTokenCount: 10, totalTokenCount: inputTokens + 10 },
  };
  const streamed = response.req.url.includes('alt=sse');
  response.writeHead(200, { 'content-type': streamed ? 'text/event-stream' : 'application/json' });
  response.end(streamed ? `data: ${JSON.stringify(chunk)}\n\n` : JSON.stringify(chunk));
}

export const generateContent = {
  /** Requests with no tools are the host's own errands, such as the summary of a compaction. */
  isTurn: (request, body) => isGeneration(request) && body.tools?.length > 0,
  answer,
  answerAside(request, body, response) {
    if (isGeneration(request)) return answer(body, response, { text: '<state_snapshot>Summary.</state_snapshot>' });
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"totalTokens":1}');
  },
  resultsIn: (body) =>
    body.contents
      .flatMap(({ parts }) => parts.flatMap(({ functionResponse }) => functionResponse ?? []))
      .map(({ name, response }) => ({ name, text: response.error ?? response.output, isError: 'error' in response })),
};
