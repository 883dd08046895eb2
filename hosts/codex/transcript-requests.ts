import type { RequestEvent, Thread } from '../../core/transcripts/events.ts';
import { type Fields, fields, text } from '../../core/transcripts/fields.ts';
import { type Lineage, originsOf } from './transcript-lineage.ts';
import { gain, keyOf, type Tokens, tokensIn, usageOf } from './transcript-usage.ts';

/** One response. It has no id in older versions, but the running total after it is its own. */
interface Response {
  key: string;
  tokens: Tokens;
  at: number;
  model?: string;
}

/** What a resumed reading has to know to make requests. */
export interface RequestsState {
  thread: Thread;
  lineage: Lineage;
  model?: string;
  tier?: string;
  subscription?: boolean;
  /** Since the latest request. */
  webSearches?: number;
  total?: Tokens;
  lastKey?: string;
  /** From a `token_usage_record` whose `token_count` has not come yet. */
  recorded?: Response & { isTold?: boolean };
}

/** The request of a `token_count` event, unless it repeats the one before. */
export function counted(state: RequestsState, payload: Fields, at: number): RequestEvent[] {
  const info = fields(payload.info);
  if (payload.rate_limits) state.subscription = text(fields(payload.rate_limits).plan_type) !== '';
  // The oldest versions have the counts of one response in the event itself.
  const last = info.last_token_usage ?? (payload.input_tokens === undefined ? undefined : payload);
  const total = info.total_token_usage ? tokensIn(fields(info.total_token_usage)) : undefined;
  const tokens = last ? tokensIn(fields(last)) : total && gain(total, state.total);
  const key = total ? keyOf(total) : `${at}`;
  if (!tokens || key === state.lastKey) return [];
  state.lastKey = key;
  state.total = total ?? state.total;
  const { recorded } = state;
  const model = text(info.model) || text(payload.model);
  if (!recorded || keyOf(recorded.tokens) !== keyOf(tokens))
    return [...unconfirmed(state), ...requestOf(state, { key, tokens, at, model })];
  state.recorded = undefined;
  return requestOf(state, { key: recorded.isTold ? recorded.key : key, tokens, at, model: model || recorded.model });
}

/** Newer versions record a response at once, and count it only when its tools have run. */
export function record(state: RequestsState, payload: Fields, at: number): RequestEvent[] {
  const isReplayed = payload.thread_id !== undefined && payload.thread_id !== state.lineage.id;
  if (!payload.usage || isReplayed) return [];
  const tokens = tokensIn(fields(payload.usage));
  const total = payload.thread_token_usage;
  const key = total ? keyOf(tokensIn(fields(total))) : text(payload.response_id) || `${at}`;
  if (key === state.lastKey) return [];
  const earlier = unconfirmed(state);
  state.recorded = { key, tokens, at, model: text(payload.model) };
  return earlier;
}

/** A recorded response that was never counted, as when the host was stopped while a tool ran. */
export function unconfirmed(state: RequestsState): RequestEvent[] {
  const { recorded } = state;
  if (!recorded || recorded.isTold) return [];
  recorded.isTold = true;
  return requestOf(state, recorded);
}

function requestOf(state: RequestsState, { key, tokens, at, model }: Response): RequestEvent[] {
  if (tokens.input_tokens + tokens.output_tokens === 0) return [];
  const { thread, lineage, tier, subscription = false, webSearches } = state;
  state.webSearches = undefined;
  const { copyOf, aliases } = originsOf(lineage, key, at);
  return [
    {
      type: 'request',
      thread,
      at,
      id: `${lineage.id}:${key}`,
      copyOf,
      model: model || state.model || 'unknown',
      api: 'openai',
      tier,
      usage: usageOf(tokens),
      subscription,
      aliases,
      webSearches,
    },
  ];
}
