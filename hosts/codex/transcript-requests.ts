import type { RequestEvent, Thread } from '../../core/transcripts/events.ts';
import { type Fields, fields, text } from '../../core/transcripts/fields.ts';
import { includedBy, type Lineage, originsOf } from './transcript-lineage.ts';
import { gain, keyOf, plus, type Tokens, tokensIn, usageOf } from './transcript-usage.ts';

const REPEATED = 'a request with the same time and counts as an earlier one: it is taken for a copy';

/** One response. It has no id in older versions, but the running total after it is its own. */
interface Response {
  key: string;
  tokens: Tokens;
  at: number;
  model?: string;
  /** Its counts are the first running total of the file. */
  isOpening?: boolean;
  /** The row had no running total, and is the first of its time. */
  isNamedByTime?: boolean;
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
  lastAt?: number;
  /** When each running total was reached, or for rows that have none, each request's counts. */
  seen: Record<string, number[]>;
  /** From a `token_usage_record` whose `token_count` has not come yet. */
  recorded?: Response & { isTold?: boolean };
}

/** The request of a `token_count` event, unless it repeats the one before. */
export function counted(
  state: RequestsState,
  payload: Fields,
  at: number,
  skip?: (reason: string) => void,
): RequestEvent[] {
  const info = fields(payload.info);
  if (payload.rate_limits) state.subscription = text(fields(payload.rate_limits).plan_type) !== '';
  // The oldest versions have the counts of one response in the event itself.
  const last = info.last_token_usage ?? (payload.input_tokens === undefined ? undefined : payload);
  const logged = info.total_token_usage ? tokensIn(fields(info.total_token_usage)) : undefined;
  const tokens = last ? tokensIn(fields(last)) : logged && gain(logged, state.total);
  if (!tokens) return [];
  const total = logged ?? plus(tokens, state.total);
  const key = keyOf(total);
  if (key === state.lastKey) return [];
  const name = logged ? key : `last ${keyOf(tokens)}`;
  const times = state.seen[name] ?? [];
  const response = {
    // A total that restarts may reach the same figures again.
    key: logged && times.length > 0 ? `${key}#${times.length + 1}` : key,
    tokens,
    at,
    model: text(info.model) || text(payload.model),
    isOpening: !last && !state.total,
    isNamedByTime: !logged && at !== state.lastAt,
  };
  const isRepeat = at > 0 && times.includes(at);
  if (logged || !isRepeat) Object.assign(state, { total, lastKey: key, lastAt: at });
  if (isRepeat) {
    skip?.(REPEATED);
    return [];
  }
  state.seen[name] = [...times, at];
  const { recorded } = state;
  if (!recorded || (recorded.key !== response.key && keyOf(recorded.tokens) !== keyOf(tokens)))
    return [...unconfirmed(state), ...requestOf(state, response)];
  state.recorded = undefined;
  return recorded.isTold ? [] : requestOf(state, { ...response, model: response.model || recorded.model });
}

/** Newer versions record a response at once, and count it only when its tools have run. */
export function record(state: RequestsState, payload: Fields, at: number): RequestEvent[] {
  const isReplayed = payload.thread_id !== undefined && payload.thread_id !== state.lineage.id;
  if (!payload.usage || isReplayed) return [];
  const tokens = tokensIn(fields(payload.usage));
  const total = payload.thread_token_usage;
  const key = total ? keyOf(tokensIn(fields(total))) : text(payload.response_id) || `${at} ${keyOf(tokens)}`;
  if (key === state.lastKey) return [];
  const times = state.seen[key] ?? [];
  const earlier = unconfirmed(state);
  state.recorded = {
    key: times.length > 0 ? `${key}#${times.length + 1}` : key,
    tokens,
    at,
    model: text(payload.model),
  };
  return earlier;
}

/** A recorded response that was never counted, as when the host was stopped while a tool ran. */
export function unconfirmed(state: RequestsState): RequestEvent[] {
  const { recorded } = state;
  if (!recorded || recorded.isTold) return [];
  recorded.isTold = true;
  return requestOf(state, recorded);
}

function requestOf(state: RequestsState, response: Response): RequestEvent[] {
  const { key, tokens, at, model, isOpening, isNamedByTime } = response;
  if (tokens.input_tokens + tokens.output_tokens === 0) return [];
  const { thread, lineage, tier, subscription = false, webSearches } = state;
  state.webSearches = undefined;
  const { copyOf, aliases, mayBeCopy } = originsOf(lineage, key, at, key.startsWith(`${tokens.input_tokens}.`));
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
      // Exports of 0.1.0 have such a request under its time.
      aliases: aliases ?? (isNamedByTime ? [`${lineage.id}:${at}`] : undefined),
      mayBeCopy,
      includes: isOpening ? includedBy(lineage, at) : undefined,
      webSearches,
    },
  ];
}
