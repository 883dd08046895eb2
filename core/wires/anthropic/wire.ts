import * as v from 'valibot';
import { count, label, maybe } from '../fields.ts';
import type { Failure, Reply, Wire } from '../wire.ts';
import { CLEAR_TOOL_USES, readPrompt } from './prompt.ts';

const message = {
  id: label,
  model: label,
  usage: maybe(
    v.object({
      input_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
      cache_creation: maybe(v.object({ ephemeral_1h_input_tokens: count })),
      output_tokens: count,
    }),
  ),
  context_management: maybe(v.object({ applied_edits: v.array(v.object({ type: label, cleared_tool_uses: count })) })),
};
const EventSchema = v.object({ ...message, message: maybe(v.object(message)) });

const ERROR_TYPES: Record<Failure, string> = {
  forbidden: 'permission_error',
  credentials: 'authentication_error',
  'too-large': 'request_too_large',
  budget: 'billing_error',
  unreachable: 'api_error',
};

/** Counts in a stream are totals so far, and a later event leaves out those that have not changed. */
function gather(reply: Reply, event: unknown): void {
  const parsed = v.safeParse(EventSchema, event);
  if (!parsed.success) return;
  const { id, model, usage, context_management } = parsed.output.message ?? parsed.output;
  reply.id ??= id;
  reply.model ??= model;
  const applied = context_management?.applied_edits.find(({ type }) => type === CLEAR_TOOL_USES);
  if (applied) reply.cleared = applied.cleared_tool_uses;
  if (!usage) return;
  reply.usage = {
    input: usage.input_tokens ?? reply.usage?.input ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? reply.usage?.cacheRead ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? reply.usage?.cacheWrite ?? 0,
    cacheWrite1h: usage.cache_creation?.ephemeral_1h_input_tokens ?? reply.usage?.cacheWrite1h ?? 0,
    output: usage.output_tokens ?? reply.usage?.output ?? 0,
  };
}

export const anthropicMessages: Wire = {
  api: 'anthropic',
  serves: (path) => /(?<!\/threads\/[^/]+)\/messages$/.test(path),
  read: readPrompt,
  gather,
  error: (failure, _status, text) => ({ type: 'error', error: { type: ERROR_TYPES[failure], message: text } }),
};
