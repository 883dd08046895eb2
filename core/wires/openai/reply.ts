import * as v from 'valibot';
import { lenient } from '../../text/validate.ts';
import { count, label } from '../fields.ts';
import { inputTransformations, reportsChangedPrefix } from '../transformations.ts';
import type { Failure, ModelReply } from '../wire.ts';

const details = lenient(v.object({ cached_tokens: count, cache_write_tokens: count }));
const response = {
  id: label,
  model: label,
  service_tier: label,
  output: lenient(v.array(v.object({ type: label, action: lenient(v.object({ type: label })) }))),
  tool_usage: lenient(v.object({ web_search: v.object({ num_requests: count }) })),
  input_transformations: inputTransformations,
  usage: lenient(
    v.object({
      input_tokens: count,
      input_tokens_details: details,
      output_tokens: count,
      prompt_tokens: count,
      prompt_tokens_details: details,
      completion_tokens: count,
    }),
  ),
};
const EventSchema = v.object({ ...response, response: lenient(v.object(response)) });

/** Both APIs count cached tokens among the input, under different names. */
export function gather(reply: ModelReply, event: unknown): void {
  const parsed = v.safeParse(EventSchema, event);
  if (!parsed.success) return;
  const answer = parsed.output.response ?? parsed.output;
  const { id, model, service_tier, input_transformations, usage } = answer;
  reply.id ??= id;
  reply.model ??= model;
  if (reportsChangedPrefix(input_transformations)) reply.prefixChanged = true;
  // The first event has the tier that was asked for, and the last the one that was given.
  reply.tier = service_tier ?? reply.tier;
  // Opening a page and finding text in it have no fee.
  const calls = answer.output?.filter(
    ({ type, action }) => type === 'web_search_call' && (action?.type ?? 'search') === 'search',
  );
  const webSearches = answer.tool_usage?.web_search.num_requests || calls?.length;
  if (webSearches) reply.webSearches = webSearches;
  const total = usage?.input_tokens ?? usage?.prompt_tokens;
  if (!usage || total === undefined) return;
  const cache = usage.input_tokens_details ?? usage.prompt_tokens_details;
  const [cacheRead, cacheWrite] = [cache?.cached_tokens ?? 0, cache?.cache_write_tokens ?? 0];
  const output = usage.output_tokens ?? usage.completion_tokens ?? 0;
  reply.usage = {
    input: Math.max(0, total - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    cacheWrite1h: 0,
    output,
  };
}

const ERROR_TYPES: Record<Failure, string> = {
  forbidden: 'invalid_request_error',
  credentials: 'invalid_request_error',
  'too-large': 'invalid_request_error',
  budget: 'insufficient_quota',
  unreachable: 'server_error',
};

export function error(failure: Failure, _status: number, message: string): unknown {
  return { error: { message, type: ERROR_TYPES[failure], param: null, code: `toolkit_${failure.replace('-', '_')}` } };
}
