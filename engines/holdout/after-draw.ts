// Measures each drawn conversation in its transcripts. Both groups are measured by the same rules, from the draw on.
import type { Prices } from '../../core/prices/prices.ts';
import { costOf } from '../../core/prices/usage.ts';
import type { AfterDraw, HoldoutDraw } from '../../core/store/holdouts.ts';
import { type Conversation, type RecordedTurn, sessionKey } from '../usage/context/conversation.ts';
import type { UsageHistory } from '../usage/context/history.ts';
import { repeatedReads } from '../usage/context/rereads.ts';
import { weigher } from '../usage/context/weights.ts';

/** The draws, each with the fuller of its stored measure and this history's. Requests from `until` on are left out. */
export function measureDraws(
  draws: readonly HoldoutDraw[],
  history: UsageHistory,
  prices: Prices,
  until = Number.POSITIVE_INFINITY,
): HoldoutDraw[] {
  const weigh = weigher(prices, history.requests);
  const drawnAt = new Map(draws.map((draw) => [sessionKey(draw), draw.at]));
  // A conversation that ended at its draw counts too, or the group that then costs nothing would lose its cheapest.
  const measures = new Map<string, AfterDraw>();
  for (const key of new Set(history.requests.map(({ thread }) => sessionKey(thread))))
    measures.set(key, { cost: 0, isPriced: true, prompts: 1, requests: 0, rereads: 0 });
  // A resumed file can hold the requests of more than one session.
  const measureOf = (turn: RecordedTurn | undefined): AfterDraw | undefined => {
    if (!turn?.billed) return undefined;
    const { thread, at } = turn.request;
    const key = sessionKey(thread);
    return at >= (drawnAt.get(key) ?? until) && at < until ? measures.get(key) : undefined;
  };

  for (const outline of history.conversations) {
    const counted = [...outline.turns, ...outline.asides].filter(measureOf);
    for (const turn of counted) {
      const measure = measureOf(turn) as AfterDraw;
      const { rates, priced } = weigh(turn.request);
      measure.cost += prices.costOf(turn.request) ?? costOf(turn.request.usage, rates);
      measure.isPriced &&= priced;
      measure.requests += 1;
    }
    if (counted.length > 0) countMoves(history.open(outline), measureOf);
  }
  return draws.map((draw) => {
    const after = measures.get(sessionKey(draw));
    return after && after.requests >= (draw.after?.requests ?? 0) ? { ...draw, after } : draw;
  });
}

function countMoves(
  conversation: Conversation,
  measureOf: (turn: RecordedTurn | undefined) => AfterDraw | undefined,
): void {
  const { thread, turns, parts } = conversation;
  for (const { from } of repeatedReads(conversation).keys()) {
    const measure = measureOf(turns[from - 1]);
    if (measure) measure.rereads += 1;
  }
  const prompted = new Set(parts.flatMap(({ kind, from }) => (kind === 'user' && !thread.agent ? from : [])));
  for (const index of prompted) {
    const measure = measureOf(turns[index]);
    // The first request after the draw belongs to the prompt that every measure starts with.
    if (measure && measure === measureOf(turns[index - 1])) measure.prompts += 1;
  }
}
