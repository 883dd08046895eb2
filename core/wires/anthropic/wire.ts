import * as v from 'valibot';
import { FAST_MODE, modelAt, type Usage } from '../../prices/usage.ts';
import { lenient } from '../../text/validate.ts';
import { anthropicExtras } from '../../transcripts/anthropic-usage.ts';
import { count, label } from '../fields.ts';
import { inputTransformations, reportsChangedPrefix } from '../transformations.ts';
import type { Failure, ModelReply, Wire } from '../wire.ts';
import { readPrompt } from './prompt.ts';

const CountsSchema = v.object({
  input_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  cache_creation: lenient(v.object({ ephemeral_5m_input_tokens: count, ephemeral_1h_input_tokens: count })),
  output_tokens: count,
});
const iterations = lenient(v.array(v.object({ ...CountsSchema.entries, type: label, model: label })));
const server_tool_use = lenient(v.object({ web_search_requests: count }));
const message = {
  id: label,
  model: label,
  usage: lenient(
    v.object({ ...CountsSchema.entries, speed: label, inference_geo: label, server_tool_use, iterations }),
  ),
  input_transformations: inputTransformations,
};
const EventSchema = v.object({ ...message, message: lenient(v.object(message)) });

const ERROR_TYPES: Record<Failure, string> = {
  forbidden: 'permission_error',
  credentials: 'authentication_error',
  'too-large': 'request_too_large',
  budget: 'billing_error',
  unreachable: 'api_error',
};

/** Counts in a stream are totals so far, and a later event leaves out those that have not changed. */
function gather(reply: ModelReply, event: unknown): void {
  const parsed = v.safeParse(EventSchema, event);
  if (!parsed.success) return;
  const { id, model, usage, input_transformations } = parsed.output.message ?? parsed.output;
  reply.id ??= id;
  // After a fallback, the counts are those of another model than the stream began with.
  const fallback = usage?.iterations?.find(({ type }) => type === 'fallback_message')?.model;
  const named = fallback ?? reply.model ?? model;
  reply.model = named?.endsWith(FAST_MODE) ? named : named && modelAt(named, usage?.speed);
  if (reportsChangedPrefix(input_transformations)) reply.prefixChanged = true;
  if (!usage) return;
  reply.usage = usageOf(usage, reply.usage);
  const { beside, region, webSearches } = anthropicExtras(usage);
  if (beside.length > 0) reply.beside = beside;
  if (region) reply.region = region;
  if (webSearches) reply.webSearches = webSearches;
  const first = usage.iterations?.find(({ type }) => type === 'message');
  if (first) reply.firstRun = usageOf(first);
}

function usageOf(counts: v.InferOutput<typeof CountsSchema>, earlier?: Usage): Usage {
  return {
    input: counts.input_tokens ?? earlier?.input ?? 0,
    cacheRead: counts.cache_read_input_tokens ?? earlier?.cacheRead ?? 0,
    cacheWrite: counts.cache_creation_input_tokens ?? earlier?.cacheWrite ?? 0,
    cacheWrite1h: counts.cache_creation?.ephemeral_1h_input_tokens ?? earlier?.cacheWrite1h ?? 0,
    output: counts.output_tokens ?? earlier?.output ?? 0,
  };
}

export const anthropicMessages: Wire = {
  api: 'anthropic',
  serves: (path) => /(?<!\/threads\/[^/]+)\/messages$/.test(path),
  read: readPrompt,
  gather,
  error: (failure, _status, text) => ({ type: 'error', error: { type: ERROR_TYPES[failure], message: text } }),
};
