import { contextOf, costOf } from '../../../core/prices/usage.ts';
import type { Carries } from '../../../core/session/pack.ts';
import { sum } from '../../../core/sum.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { type Interval, ratio, type SessionSaving, savingInterval } from '../../statistics.ts';
import { cacheStates } from '../../usage/context/cache.ts';
import { type Carried, carrier, noneCarried, plus } from '../../usage/context/carried.ts';
import { billedRequests, type ConversationOutline, sessionKey } from '../../usage/context/conversation.ts';
import type { UsageHistory } from '../../usage/context/history.ts';
import { weigher } from '../../usage/context/weights.ts';
import type { ReportScope } from '../../usage/sources/scope.ts';
import { addedBy, type RecordedDecision, removedBy } from './decisions.ts';

export interface Estimate {
  sessions: number;
  removed: Carried;
  fetchedBack: Carried;
  added: Carried;
  toolSchemas: Carried;
  /** Shares of what those sessions would have cost without the pack. */
  net: Carried & { costShare: number; inputShare: number };
  /** 95%, of `net.costShare`, from resampling the sessions. `null` with too few of them. */
  interval: Interval | null;
}

/** Prices a pack's changes by the requests that carried them, or would have. */
export function estimate(
  { prices }: ReportScope,
  { conversations, calibration, open }: Omit<UsageHistory, 'requests'>,
  decisions: readonly RecordedDecision[],
  standingBytes: number,
  /** The features that take text out of the history long after it came. */
  late: ReadonlySet<string>,
  missed: ReadonlySet<RecordedDecision>,
  carries: Carries = () => true,
): Estimate {
  const requests = billedRequests(conversations);
  const weigh = weigher(prices, requests);
  const threadKey = (thread: { host: string; session: string; agent?: string | null }): string =>
    `${sessionKey(thread)} ${thread.agent ?? ''}`;
  const waiting = Map.groupBy(decisions, threadKey);
  let [removed, fetchedBack, added, toolSchemas] = [noneCarried, noneCarried, noneCarried, noneCarried];
  const netSoFar = (): Carried => plus(removed, plus(fetchedBack, plus(added, toolSchemas)), -1);
  const weightOf = (own: readonly RequestEvent[]): number =>
    sum(own, (request) => costOf(request.usage, weigh(request).rates));
  const sessions = new Map<string, SessionSaving>();

  for (const conversation of conversations) {
    const { turns, parts, thread } = open(conversation);
    const before = netSoFar().weight;
    const carry = carrier(conversation, weigh);
    // What was removed has no extent in the billed context, so it is priced as the token at its place.
    const sized = (bytes: number, { from, until, position }: Place): Carried =>
      plus(
        noneCarried,
        carry({ from, until, position, tokens: 1 }),
        bytes / calibration.bytesPerToken(turns[from]?.request.model),
      );
    const results = new Map(parts.filter(({ kind }) => kind === 'result').map((part) => [part.call?.id, part]));
    toolSchemas = plus(toolSchemas, sized(standingBytes, { from: 0, until: turns.length, position: 0 }));
    const own = waiting.get(threadKey(thread)) ?? [];
    const edits = own.filter(({ feature }) => late.has(feature));
    added = plus(added, rewritesAt(conversation, carry, edits));
    for (const decision of own) {
      const moment = placeAt(conversation, decision.at);
      // What left the history late was paid for until then, and would have been read from the cache afterwards.
      const afterwards = { ...moment, from: moment.from + 1, position: 0 };
      const place = late.has(decision.feature) ? afterwards : (results.get(decision.callId) ?? moment);
      const until = withdrawnAt(conversation, place, (request) => carries(request, decision.feature));
      if (!missed.has(decision) && until > place.from) {
        removed = plus(removed, sized(removedBy(decision), { ...place, until }));
      }
      added = plus(added, sized(addedBy(decision), place));
      for (const { at, bytes } of decision.expands) {
        const fetched = placeAt(conversation, at);
        // Without the fetch-back, the request that asked for it would not have been needed.
        const asking = carry({ from: fetched.from - 1, until: fetched.from, position: 0, tokens: fetched.position });
        fetchedBack = plus(fetchedBack, plus(sized(bytes, fetched), asking));
      }
    }
    waiting.delete(threadKey(thread));
    const saved = netSoFar().weight - before;
    const session = sessions.get(sessionKey(thread)) ?? { cost: 0, saved: 0 };
    session.saved += saved;
    session.cost += saved + weightOf(billedRequests([conversation]));
    sessions.set(sessionKey(thread), session);
  }
  const net = netSoFar();
  const costShare = ratio(net.weight, net.weight + weightOf(requests));
  const inputShare = ratio(net.tokenTurns, net.tokenTurns + sum(requests, ({ usage }) => contextOf(usage)));
  return {
    sessions: sessions.size,
    removed,
    fetchedBack,
    added,
    toolSchemas,
    net: { ...net, costShare, inputShare },
    interval: savingInterval([...sessions.values()]),
  };
}

/** What the requests that first carried these edits paid to write a cache that had not expired. */
function rewritesAt(
  conversation: ConversationOutline,
  carry: ReturnType<typeof carrier>,
  edits: readonly RecordedDecision[],
): Carried {
  const states = cacheStates(conversation.turns);
  return [...new Set(edits.map(({ at }) => placeAt(conversation, at).from))].reduce((total, from) => {
    const { miss, cached = 0 } = states[from] ?? {};
    if (miss?.cause !== 'changed prefix') return total;
    const written = carry({ from, until: from + 1, position: cached, tokens: miss.tokens });
    const read = carry({ from: from - 1, until: from, position: 0, tokens: 1 });
    return plus(total, plus(written, read, -miss.tokens));
  }, noneCarried);
}

type Place = { from: number; until: number; position: number };

/** An edit on the wire ends at the first request that went without it, such as after `off`. */
function withdrawnAt(
  { turns }: ConversationOutline,
  { from, until }: Place,
  carries: (request: RequestEvent) => boolean,
): number {
  const without = turns.slice(from, until).findIndex(({ request }) => !carries(request));
  return without === -1 ? until : from + without;
}

/** Where text stood that entered the context at a time: from the next request, until the next compaction. */
function placeAt({ turns }: ConversationOutline, at: number): Place {
  const from = turns.findLastIndex(({ request }) => request.at <= at) + 1;
  const compaction = turns.findIndex(({ compacted }, index) => index > from && compacted === 'all');
  const before = turns[from - 1]?.request.usage;
  return { from, until: compaction === -1 ? turns.length : compaction, position: before ? contextOf(before) : 0 };
}
