// OpenAI's two APIs as far as money and reasoning go. Every prefix is cached, and writing costs nothing extra.

import { Rejection } from './anthropic.ts';
import { prefixesOf } from './cache.ts';

const LIFETIME_MS = 3_600_000;

function rendered(item) {
  const read = item.output ?? item.arguments ?? item.input ?? item.content ?? item.encrypted_content ?? item;
  const text = typeof read === 'string' ? read : JSON.stringify(read);
  return {
    item,
    text: `${item.type}\0${item.call_id}\0${text}\0`,
    bytes: Buffer.byteLength(text) + 20,
    ttlMs: LIFETIME_MS,
  };
}

/**
 * From the guide "Keep the prefix unchanged", and the `openai` SDK's `InputTransformation`: a reasoning item whose
 * prefix is not the one that it was made after is removed without an error, and listed in the response.
 */
export function billOpenAi(request, { cache, now, bytesPerToken, dropsReasoning, windowTokens }) {
  const blocks = [...(request.tools ?? []), ...[request.messages ?? request.input].flat()].map(rendered);
  const sent = prefixesOf('', blocks, bytesPerToken);
  const isVoid = ({ item }, at) =>
    dropsReasoning && item.type === 'reasoning' && item.encrypted_content !== sent[at - 1].digest;
  const prompt = prefixesOf(
    request.model,
    blocks.filter((block, at) => !isVoid(block, at)),
    bytesPerToken,
  );
  if (prompt.at(-1).tokens > windowTokens) throw new Rejection('Your input exceeds the context window of this model.');
  const { read, written, plain } = cache.visit(prompt, now, 0);
  return {
    blocks: prompt.map(({ item }) => item),
    dropped: blocks.filter(isVoid).map(({ item }) => item.id),
    seal: sent.at(-1).digest,
    cached: read,
    total: read + written + plain,
  };
}

export function responseOf(id, { model }, { cached, total, dropped, seal }, output) {
  const usage = { input_tokens: total, input_tokens_details: { cached_tokens: cached }, output_tokens: output };
  return {
    ...{ id, object: 'response', model, status: 'completed', usage },
    output: [{ type: 'reasoning', id: `rs_${id}`, summary: [], encrypted_content: seal }],
    input_transformations: dropped.map((id) => ({
      type: 'reasoning',
      id,
      action: 'removed',
      reason: 'prefix_mismatch',
    })),
  };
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
