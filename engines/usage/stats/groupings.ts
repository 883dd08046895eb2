import { HOUR_MS } from '../../../core/time.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import type { Period } from '../sources/period.ts';

export const BLOCK_MS = 5 * HOUR_MS;

export interface Grouping {
  /** Rows stand in the order of time. Otherwise the dearest is first. */
  inTime?: boolean;
  /** Makes the function that names each request's row. It gets the requests oldest first. */
  keys(period: Period): (request: RequestEvent) => string;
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

type Dated = Pick<RequestEvent, 'at'>;

export const GROUPINGS = {
  day: {
    inTime: true,
    keys:
      (period) =>
      ({ at }: Dated) =>
        period.dayOf(at),
  },
  week: {
    inTime: true,
    keys:
      (period) =>
      ({ at }: Dated) =>
        period.weekOf(at),
  },
  month: {
    inTime: true,
    keys:
      (period) =>
      ({ at }: Dated) =>
        period.dayOf(at).slice(0, 7),
  },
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
