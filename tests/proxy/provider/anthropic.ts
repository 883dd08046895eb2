// Anthropic's Messages API as far as money goes: it bills the bytes that it receives, and checks signed thinking.
import { prefixesOf } from './cache.ts';

const PLACEHOLDER = '[Tool result cleared to save context]';
const HOUR_MS = 3_600_000;
const FRAME_BYTES = 20;
/** A recorded result of 36 bytes was not cleared. The threshold itself is a third party's estimate. */
const TINY_BYTES = 64;

export class Rejection extends Error {}

/** A string and a list of one text block are the same prompt, and a cache mark is no part of it. */
function blocksOf({ tools = [], system = [], messages }) {
  const listed = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
  return [
    ...tools.map((block) => ['tools', block]),
    ...listed(system).map((block) => ['system', block]),
    ...messages.flatMap(({ role, content }) => listed(content).map((block) => [role, block])),
  ].map(([role, { cache_control: mark, ...block }]) => ({
    role,
    block,
    ttlMs: mark && (mark.ttl === '1h' ? HOUR_MS : 5 * 60_000),
  }));
}

/** What the model reads of a block is paid for, and the JSON around it is not. */
function rendered(entry) {
  const { role, block } = entry;
  const content = block.content ?? block.text ?? block.thinking;
  const read = typeof content === 'string' ? content : JSON.stringify(content ?? block.input ?? block);
  const text = `${role}\0${block.type}\0${block.id ?? block.tool_use_id ?? block.signature}\0${block.name}\0${read}\0`;
  return { ...entry, text, bytes: Buffer.byteLength(read) + FRAME_BYTES };
}

function validate(blocks) {
  const lifetimes = blocks.flatMap(({ ttlMs }) => ttlMs ?? []);
  if (lifetimes.length > 4) throw new Rejection('A maximum of 4 blocks with cache_control may be provided.');
  if (lifetimes.some((ttl, at) => ttl > lifetimes[at - 1])) throw new Rejection('A 1h mark must not follow a 5m mark.');
  const ids = (type, key) => blocks.flatMap(({ block }) => (block.type === type ? block[key] : [])).sort();
  if (ids('tool_use', 'id').join() !== ids('tool_result', 'tool_use_id').join()) {
    throw new Rejection('Each tool_use needs its tool_result.');
  }
}

/**
 * As recorded in anthropics/claude-cookbooks (context_engineering_tools.ipynb, on Sonnet 4.6): excluded tools do not
 * count in `keep`, and a tiny result counts there but is not cleared.
 */
function cleared(blocks, edit) {
  const counted = blocks
    .map(({ block }) => block)
    .filter(({ type, name }) => type === 'tool_use' && !edit.exclude_tools?.includes(name));
  const sizes = new Map(blocks.map(({ block, bytes }) => [block.tool_use_id, bytes - FRAME_BYTES]));
  const old = counted.slice(0, Math.max(0, counted.length - (edit.keep?.value ?? 3)));
  const gone = old.filter(({ id }) => sizes.get(id) > TINY_BYTES);
  const ids = new Set(gone.map(({ id }) => id));
  const inputs = edit.clear_tool_inputs;
  const after = blocks.map((entry) => {
    const { block } = entry;
    if (ids.has(block.tool_use_id)) return rendered({ ...entry, block: { ...block, content: PLACEHOLDER } });
    const losesInput =
      block.type === 'tool_use' && ids.has(block.id) && (inputs === true || inputs?.includes(block.name));
    return losesInput ? rendered({ ...entry, block: { ...block, input: {} } }) : entry;
  });
  return { after, count: ids.size };
}

export function billMessages(request, headers, { cache, now, bytesPerToken, binds, windowTokens }) {
  const blocks = blocksOf(request).map(rendered);
  validate(blocks);
  const sent = prefixesOf(request.model, blocks, bytesPerToken);
  for (const [at, { block }] of sent.entries()) {
    if (binds && block.type === 'thinking' && block.signature !== sent[at - 1].digest) {
      throw new Rejection('This thinking block is bound to a different conversation.');
    }
  }

  const edits = request.context_management?.edits ?? [];
  const edit = edits.find(({ type }) => type === 'clear_tool_uses_20250919');
  if (edits.slice(1).some(({ type }) => type.startsWith('clear_thinking'))) {
    throw new Rejection('clear_thinking must be the first edit.');
  }
  if (edit && !headers['anthropic-beta']?.includes('context-management-2025-06-27')) {
    throw new Rejection('context_management: Extra inputs are not permitted');
  }
  const applies = edit && sent.at(-1).tokens > (edit.trigger?.value ?? 100_000);
  const { after, count } = applies ? cleared(blocks, edit) : { count: 0 };
  const prompt = count > 0 ? prefixesOf(request.model, after, bytesPerToken) : sent;
  const { tokens } = prompt.at(-1);
  if (tokens > windowTokens) throw new Rejection(`prompt is too long: ${tokens} tokens > ${windowTokens} maximum`);
  const { read, written, plain } = cache.visit(prompt, now);
  const hour = prompt.findLast(({ ttlMs }) => ttlMs)?.ttlMs === HOUR_MS ? written : 0;
  const applied = {
    type: edit?.type,
    cleared_tool_uses: count,
    cleared_input_tokens: sent.at(-1).tokens - prompt.at(-1).tokens,
  };
  return {
    signature: sent.at(-1).digest,
    /** What the model reads. */
    blocks: prompt.map(({ block }) => block),
    usage: {
      input_tokens: plain,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
      cache_creation: { ephemeral_5m_input_tokens: written - hour, ephemeral_1h_input_tokens: hour },
    },
    context_management: { applied_edits: count > 0 ? [applied] : [] },
  };
}

export function messageOf(id, request, { signature, usage, context_management }, outputTokens) {
  const content = [{ type: 'thinking', thinking: '', signature }];
  const message = { id, type: 'message', role: 'assistant', model: request.model, stop_reason: 'end_turn' };
  return { ...message, content, usage: { ...usage, output_tokens: outputTokens }, context_management };
}

export function messageEvents({ content: [thinking], usage, context_management, ...message }) {
  return [
    { type: 'message_start', message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0, content_block: { ...thinking, signature: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: thinking.signature } },
    { type: 'content_block_stop', index: 0 },
    {
      type: 'message_delta',
      delta: { stop_reason: 'end_turn' },
      usage: { output_tokens: usage.output_tokens },
      context_management,
    },
    { type: 'message_stop' },
  ];
}
