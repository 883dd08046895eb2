import { contextOf } from '../../../core/prices/usage.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { cacheStates } from '../../../engines/usage/context/cache.ts';
import type { ConversationOutline } from '../../../engines/usage/context/conversation.ts';
import type { Period } from '../../../engines/usage/sources/period.ts';
import type { StatsRow } from '../../../engines/usage/stats/stats.ts';
import type { Point } from '../chart-spec.ts';
import type { DearSession } from './bill.ts';

const MAX_STRETCHES = 200;

/** The billed size of one session's main conversation, request by request. */
export interface Growth {
  row: StatsRow;
  host: string;
  project: string;
  began: string;
  /** The requests that the curve covers. The session's others are subagents' and side calls. */
  drawn: number;
  peakTokens: number;
  points: Point[];
  /** `null` without its transcript. */
  marks: { misses: Point[]; compactions: Point[] } | null;
}

export function growthOf(
  { row, requests }: DearSession,
  conversations: readonly ConversationOutline[],
  period: Period,
): Growth {
  const ids = new Set(requests.map(({ id }) => id));
  const own = conversations.filter(({ turns }) => turns.some(({ request, billed }) => billed && ids.has(request.id)));
  const asides = new Set(own.flatMap((outline) => outline.asides.map(({ request }) => request.id)));
  const [missed, compacted] = [new Set<string>(), new Set<string>()];
  for (const { turns } of own) {
    const states = cacheStates(turns);
    for (const [at, turn] of turns.entries()) {
      if (turn.billed && states[at]?.miss) missed.add(turn.request.id);
      if (turn.billed && turn.compacted === 'all') compacted.add(turn.request.id);
    }
  }
  const main = mainThread(requests.filter(({ id, isSum }) => !isSum && !asides.has(id)));
  const points = main.map(({ usage }, at): Point => [at + 1, contextOf(usage)]);
  const marked = (marks: Set<string>): Point[] => points.filter((_, at) => marks.has(main[at]?.id ?? ''));
  const { thread, at } = requests[0] as RequestEvent;
  return {
    row,
    host: thread.host,
    project: requests.findLast((request) => request.thread.project)?.thread.project ?? '',
    began: period.minuteOf(at),
    drawn: points.length,
    peakTokens: points.reduce((peak, [, tokens]) => Math.max(peak, tokens), 0),
    points: thinned(points),
    marks: own.length === 0 ? null : { misses: marked(missed), compactions: marked(compacted) },
  };
}

/** Where only subagents are on record, the busiest stands in. */
function mainThread(requests: readonly RequestEvent[]): RequestEvent[] {
  const threads = Map.groupBy(requests, ({ thread }) => thread.agent);
  return threads.get(undefined) ?? [...threads.values()].sort((a, b) => b.length - a.length)[0] ?? [];
}

/** Keeps the ends, and each stretch's lowest and highest point, so that no peak or drop is lost. */
function thinned(points: Point[]): Point[] {
  const size = Math.ceil(points.length / MAX_STRETCHES);
  const kept = new Set([points[0], points.at(-1)]);
  for (let from = 0; from < points.length; from += size) {
    const stretch = points.slice(from, from + size).sort((a, b) => a[1] - b[1]);
    kept.add(stretch[0]).add(stretch.at(-1));
  }
  return points.filter((point) => kept.has(point));
}
