import { HOUR_MS } from '../../../core/time.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import type { Period } from '../sources/period.ts';

export const BLOCK_MS = 5 * HOUR_MS;

export interface Grouping<Item = RequestEvent> {
  /** Rows stand in the order of time. Otherwise the dearest is first. */
  inTime?: boolean;
  /** Makes the function that names each request's row. It gets the requests oldest first. */
  keys(period: Period): (request: Item) => string;
}

/** A subscription's limits run in blocks of five hours, each from the full hour before its first request. */
export function blockStarts(): (request: RequestEvent) => number {
  const starts = new Map<string, number>();
  return ({ thread: { host }, at }) => {
    const open = starts.get(host);
    const start = open !== undefined && at < open + BLOCK_MS ? open : at - (at % HOUR_MS);
    starts.set(host, start);
    return start;
  };
}

/** Needs only a request's time, so that a chart can name the rows of days with no request too. */
function byTime(nameOf: (period: Period, at: number) => string): Grouping<{ at: number }> {
  return { inTime: true, keys: (period) => (request) => nameOf(period, request.at) };
}

export const GROUPINGS = {
  day: byTime((period, at) => period.dayOf(at)),
  week: byTime((period, at) => period.weekOf(at)),
  month: byTime((period, at) => period.dayOf(at).slice(0, 7)),
  block: {
    inTime: true,
    keys(period) {
      const startOf = blockStarts();
      const names = new Map<number, string>();
      return (request) => {
        const start = startOf(request);
        if (!names.has(start)) names.set(start, period.minuteOf(start));
        return `${names.get(start)} ${request.thread.host}`;
      };
    },
  },
  session: { keys: () => (request) => request.thread.session },
  project: { keys: () => (request) => request.thread.project || 'unknown' },
  model: { keys: () => (request) => request.model },
  host: { keys: () => (request) => request.thread.host },
  api: { keys: () => (request) => request.api },
} as const satisfies Record<string, Grouping>;

export type GroupingName = keyof typeof GROUPINGS;
