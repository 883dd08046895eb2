// OpenCode stores its whole history, and lets a plugin edit the copy that each request is made from.
import type { Origin } from '../../../core/kernel/events.ts';
import { type FoldPolicy, timeFold } from '../../../core/kernel/fold-policy.ts';
import type { HistoryMessage } from '../../../core/kernel/history.ts';
import type { FoldRequest } from '../../../core/kernel/history-policy.ts';
import { historyOf } from '../../../core/kernel/messages.ts';
import type { PackSession } from '../../../core/session/session.ts';
import { StandingFolds } from '../../../core/store/standing-folds.ts';
import { sum } from '../../../core/sum.ts';
import { count, fields, text } from '../../../core/transcripts/fields.ts';
import { editsBetween } from './edits.ts';
import { type PartEdits, readMessages, type StoredMessage } from './messages.ts';
import { digestsOf, type StandingFold, standingFoldOf } from './standing.ts';

/** OpenCode compacts as soon as an answer passes its limit, before a plugin is asked. So a fold has to come earlier. */
const SHARE_OF_LIMIT = 0.8;
/** The makers whose rules for a tool loop we know. Others may want its reasoning back, so they are folded between tasks. */
const FOLDS_IN_MID_TASK = /claude-|(?:^|[/.])(?:gpt-(?!oss)|o\d|codex-)/;
/** OpenCode asks Anthropic for five minutes. Other providers say less, and seldom keep a cache for an hour. */
const CACHE_MS = { claude: 5 * 60_000, other: 60 * 60_000 };

export interface OpenCodeRequest {
  origin: Origin;
  messages: readonly StoredMessage[];
  /** In tokens. Absent where the user has turned compaction off, and then no new fold is made. */
  compactsAt?: number;
  canExpand: boolean;
}

/** By conversation, the task in which a fold at the ceiling would have left too much. It is not tried on every request. */
const declined = new Map<string, unknown>();

/** The edits for one request, by the ids of its parts: the standing fold's, or a new one's where that is due. */
export async function editsForRequest(
  request: OpenCodeRequest,
  session: PackSession,
): Promise<{ edits: PartEdits; note?: string }> {
  const { origin, messages } = request;
  const policy = await session.foldPolicy(origin);
  if (!policy) return { edits: {} };
  const folds = new StandingFolds(session.context.store(), origin);
  const standing = standingFoldOf(messages, folds);
  const byId = (edits: PartEdits): PartEdits =>
    Object.fromEntries(
      messages.flatMap(({ parts }, at) =>
        parts.flatMap(({ id }, index) => (`${at}.${index}` in edits ? [[id, edits[`${at}.${index}`]]] : [])),
      ),
    );
  try {
    // A provider that refuses the plain history too, as for a lack of credit, has nothing against folds.
    if (standing.answersSinceRefusal === 1) policy.refused(origin);
    const before = readMessages(messages, standing.edits);
    const due = foldDue(request, standing, before, policy, session);
    const { messages: after, note } = due ? await session.fold(due, origin.host) : {};
    if (after) {
      const edits = { ...standing.edits, ...editsBetween(messages, before, after) };
      folds.add(digestsOf(messages).at(-1) ?? '', policy.pack, JSON.stringify(edits));
      return { edits: byId(edits), note };
    }
    if (due?.midTask) declined.set(origin.agent ?? origin.session, taskOf(messages));
  } catch {
    // No new fold is made. Taking the standing one back would cost the cache and the model's reasoning.
  }
  return { edits: byId(standing.edits) };
}

function foldDue(
  { origin, messages: stored, compactsAt, canExpand }: OpenCodeRequest,
  standing: StandingFold,
  messages: readonly HistoryMessage[],
  policy: FoldPolicy,
  session: PackSession,
): FoldRequest | undefined {
  const { model = '' } = origin;
  const at = stored.findLastIndex(({ info }) => tokensOf(info.tokens) > 0);
  const latest = stored[at]?.info;
  // The size of the context is known only from an answer to it, as it is now.
  const isMeasured = latest && !latest.summary && at >= standing.length && standing.answersSinceRefusal !== 0;
  if (!isMeasured || !compactsAt || !canExpand) return undefined;
  const contextTokens = tokensOf(latest.tokens);
  const midTask = stored.at(-1)?.info.role !== 'user' || latest.finish === 'tool-calls';
  if (midTask && (!FOLDS_IN_MID_TASK.test(model) || declined.get(origin.agent ?? origin.session) === taskOf(stored)))
    return undefined;
  const idleMs = Date.now() - count(fields(latest.time).created);
  const isWarm = text(latest.modelID) === model && idleMs < CACHE_MS[model.includes('claude') ? 'claude' : 'other'];
  const shown = midTask ? [] : messages;
  const start = {
    origin,
    messages: shown,
    ...historyOf(shown),
    contextTokens,
    compactsAt,
    cache: { isWarm, ttl: '5m' as const },
  };
  const timing = timeFold(start, policy, session.historyPorts(policy.pack));
  if (!timing) return undefined;
  const isFull = contextTokens >= Math.min(timing.ceiling ?? Infinity, SHARE_OF_LIMIT * compactsAt);
  const trigger = timing.now && !midTask ? 'prompt' : isFull ? 'ceiling' : undefined;
  return trigger && { origin, messages, trigger, midTask, contextTokens };
}

function taskOf(messages: readonly StoredMessage[]): unknown {
  return messages.findLast(({ info }) => info.role === 'user')?.info.id;
}

function tokensOf(value: unknown): number {
  const { total, input, output, cache } = fields(value);
  return count(total) || sum([input, output, fields(cache).read, fields(cache).write], count);
}
