import { UsageError } from '../../../core/errors.ts';
import { contextOf, costOf } from '../../../core/prices/usage.ts';
import { openStore, type Store, storeExists } from '../../../core/store/store.ts';
import { sum } from '../../../core/sum.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { packLoaders } from '../../../packs/registry.ts';
import { cacheStates } from '../context/cache.ts';
import { type Carried, carrier, noneCarried, plus } from '../context/carried.ts';
import { billedRequests, type Conversation, type Outline, sessionKey } from '../context/conversation.ts';
import { type History, readHistory } from '../context/history.ts';
import { weigher } from '../context/weights.ts';
import { standingBytesOf } from '../replay/contenders.ts';
import type { Scope } from '../sources/scope.ts';
import { type Interval, ratio, type SessionSaving, savingInterval } from '../statistics.ts';
import { type Decided, decisionsOf } from './decisions.ts';
import { missedChanges } from './missed.ts';

export interface PackSaving {
  name: string;
  /** What the pack recorded: exact counts and bytes. */
  features: {
    name: string;
    acted: number;
    unreached: number;
    errors: number;
    bytesRemoved: number;
    bytesAdded: number;
    expanded: number;
  }[];
  toolCalls: number;
  /** The share of shortened results that the agent fetched back. `null` if none was shortened. */
  expandRate: number | null;
  /** The share of tool calls that were answered with a pointer or denied as repeats. */
  guardRate: number | null;
  /** Those bytes, priced in the transcripts of their sessions. `null` if none of them was found. */
  estimated: {
    sessions: number;
    removed: Carried;
    fetchedBack: Carried;
    added: Carried;
    toolSchemas: Carried;
    /** Shares of what those sessions would have cost without the pack. */
    net: Carried & { costShare: number; inputShare: number };
    /** 95%, of `net.costShare`, from resampling the sessions. `null` with too few of them. */
    interval: Interval | null;
  } | null;
  /** Changes whose session has no transcript here. */
  unmeasured: { decisions: number; bytesRemoved: number };
  notes: string[];
}

const removedBy = ({ bytesBefore, bytesAfter }: Decided): number => Math.max(0, bytesBefore - bytesAfter);
const addedBy = ({ bytesBefore, bytesAfter }: Decided): number => Math.max(0, bytesAfter - bytesBefore);
const hasActed = ({ action }: Decided): boolean => ['replace', 'refuse', 'inject'].includes(action);

/** What an installed pack did, from its own records. `known` spares it a reading of the transcripts. */
export async function packSaving(scope: Scope, name: string, known?: History): Promise<PackSaving> {
  const { context, period, sources } = scope;
  const code = Object.hasOwn(packLoaders, name) ? await packLoaders[name]?.() : undefined;
  if (!code)
    throw new UsageError(`There is no pack named "${name}" that records savings.`, {
      next: `There are: ${Object.keys(packLoaders).join(', ')}.`,
    });
  using store = storeExists(context.home) ? openStore(context.home, context.config()) : undefined;
  const packContext = store && {
    home: context.home,
    project: context.project,
    config: context.config(),
    store: (): Store => store,
  };
  const recorded = store ? decisionsOf(store, name).filter(({ at }) => period.has(at)) : [];
  const history = recorded.length > 0 ? (known ?? (await readHistory(scope))) : undefined;
  const active = new Set(recorded.map(sessionKey));
  const conversations = history?.conversations.filter(({ thread }) => active.has(sessionKey(thread))) ?? [];
  const found = new Set(conversations.map(({ thread }) => sessionKey(thread)));
  const decisions = recorded.filter((decision) => sources.isDefault || found.has(sessionKey(decision)));
  const lost = decisions.filter((decision) => hasActed(decision) && !found.has(sessionKey(decision)));

  const calls = new Set(decisions.flatMap(({ callId }) => callId || []));
  const opened = (): Iterable<Conversation> => (history ? conversations.values().map(history.open) : []);
  for (const { parts, turns } of opened())
    for (const { call, from } of parts) if (call && turns[from - 1]?.billed) calls.add(call.id);
  const shortened = decisions.filter(({ archiveId }) => archiveId);
  const guarded = decisions.filter(
    ({ feature, action }) => feature === 'guard' && (action === 'replace' || action === 'refuse'),
  );
  const replay = (packContext && (await code.replay?.(packContext))) ?? {};
  const late = new Set(replay.history?.map(({ feature }) => feature));
  // What a pack does on the wire never shows in a transcript.
  const missed = late.size > 0 ? new Set<Decided>() : await missedChanges(opened(), decisions);
  const standingBytes = standingBytesOf([{ tools: await code.tools(), replay }]);
  return {
    name,
    features: [...Map.groupBy(decisions, ({ feature }) => feature)].map(([feature, own]) => ({
      name: feature,
      acted: own.filter((decision) => hasActed(decision) && !missed.has(decision)).length,
      unreached: own.filter((decision) => decision.action === 'unreached' || missed.has(decision)).length,
      errors: own.filter(({ action }) => action === 'error').length,
      bytesRemoved: sum(own, (decision) => (missed.has(decision) ? 0 : removedBy(decision))),
      bytesAdded: sum(own, addedBy),
      expanded: own.filter(({ expands }) => expands.length > 0).length,
    })),
    toolCalls: calls.size,
    expandRate:
      shortened.length === 0 ? null : shortened.filter(({ expands }) => expands.length > 0).length / shortened.length,
    guardRate: calls.size === 0 ? null : guarded.length / calls.size,
    estimated:
      history && conversations.length > 0
        ? estimate(scope, { ...history, conversations }, decisions.filter(hasActed), standingBytes, late, missed)
        : null,
    unmeasured: { decisions: lost.length, bytesRemoved: sum(lost, removedBy) },
    notes: (packContext && (await code.notes?.(packContext))) ?? [],
  };
}

function estimate(
  { prices }: Scope,
  { conversations, calibration, open }: Omit<History, 'requests'>,
  decisions: readonly Decided[],
  standingBytes: number,
  /** The features that take text out of the history long after it came. */
  late: ReadonlySet<string>,
  missed: ReadonlySet<Decided>,
): PackSaving['estimated'] {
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
        carry({ from, until, position: position, tokens: 1 }),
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
      if (!missed.has(decision)) removed = plus(removed, sized(removedBy(decision), place));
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
function rewritesAt(conversation: Outline, carry: ReturnType<typeof carrier>, edits: readonly Decided[]): Carried {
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

/** Where text stood that entered the context at a time: from the next request, until the next compaction. */
function placeAt({ turns }: Outline, at: number): Place {
  const from = turns.findLastIndex(({ request }) => request.at <= at) + 1;
  const compaction = turns.findIndex(({ compacted }, index) => index > from && compacted === 'all');
  const before = turns[from - 1]?.request.usage;
  return { from, until: compaction === -1 ? turns.length : compaction, position: before ? contextOf(before) : 0 };
}
