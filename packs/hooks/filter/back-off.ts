import type { Store } from '../../../core/store/store.ts';
import { DAY_MS } from '../../../core/time.ts';

const MAX_EXPAND_RATE = 0.05;
const WINDOW_DAYS = 7;
/** With fewer results, one expand would be over the rate. */
const LEAST_RESULTS = 20;

export interface BackOff {
  filter: string;
  results: number;
  expanded: number;
}

/**
 * The filters whose results the agent has lately fetched back too often. A result counts against the filter that
 * removed most of it, which its row names first. A filter returns as its results leave the window.
 */
export function backOffs({ measurements }: Store, now: number): BackOff[] {
  const since = now - WINDOW_DAYS * DAY_MS;
  if (!measurements.hasExpands(since)) return [];
  return measurements
    .expandsByReason('hooks', 'filter', since)
    .filter(({ results, expanded }) => results >= LEAST_RESULTS && expanded / results > MAX_EXPAND_RATE)
    .map(({ reason, ...counts }) => ({ filter: reason, ...counts }));
}

export function backOffNotes(store: Store, now: number): string[] {
  return backOffs(store, now).map(({ filter, results, expanded }) => {
    const why = `the agent expanded ${expanded} of its ${results} results in the last ${WINDOW_DAYS} days`;
    return `The ${filter} filter has backed off: ${why}, which is over ${MAX_EXPAND_RATE * 100}%.`;
  });
}
