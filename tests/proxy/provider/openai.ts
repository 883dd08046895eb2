// OpenAI's two APIs as far as money goes. Every prefix is cached, and writing costs nothing extra.
import { prefixesOf } from './cache.ts';

const LIFETIME_MS = 3_600_000;

export function billOpenAi(request, { cache, now, bytesPerToken }) {
  const items = [...(request.tools ?? []), ...[request.messages ?? request.input].flat()];
  const blocks = items.map((item) => {
    const read = item.output ?? item.arguments ?? item.input ?? item.content ?? item;
    const bytes = Buffer.byteLength(typeof read === 'string' ? read : JSON.stringify(read)) + 20;
    return { text: JSON.stringify(item), bytes, ttlMs: LIFETIME_MS };
  });
  const { read, written, plain } = cache.visit(prefixesOf(request.model, blocks, bytesPerToken), now, 0);
  return { blocks: items, cached: read, total: read + written + plain };
}

export function responseOf(id, { model }, { cached, total }, output) {
  const usage = { input_tokens: total, input_tokens_details: { cached_tokens: cached }, output_tokens: output };
  return { id, object: 'response', model, status: 'completed', output: [], usage };
}

export function responseEvents(response) {
  return [
    { type: 'response.created', response: { ...response, status: 'in_progress', usage: null } },
    { type: 'response.completed', response },
  ];
}

export function completionOf(id, { model }, { cached, total }, output) {
  const usage = { prompt_tokens: total, prompt_tokens_details: { cached_tokens: cached }, completion_tokens: output };
  const choices = [{ index: 0, message: { role: 'assistant', content: 'Done.' }, finish_reason: 'stop' }];
  return { id, object: 'chat.completion', model, choices, usage };
}

export function completionEvents({ choices: [{ message, ...choice }], usage, ...rest }) {
  const chunk = { ...rest, object: 'chat.completion.chunk' };
  return [
    { ...chunk, choices: [{ ...choice, delta: message }], usage: null },
    { ...chunk, choices: [], usage },
  ];
}
