import type { Store } from '../../../core/store/store.ts';

const MAX_EXPAND_RATE = 0.05;
const WINDOW_DAYS = 7;
/** With fewer results, one expand would be over the rate. */
const LEAST_RESULTS = 20;

export interface ExpandRate {
  filter: string;
  results: number;
  expanded: number;
  backedOff: boolean;
}

/**
 * How often the agent has lately fetched back what each filter shortened. A result counts against the filter that
 * removed most of it, which its row names first. A filter that has backed off returns as its results leave the window.
 */
export function expandRates(store: Store, now: number): ExpandRate[] {
  const since = now - WINDOW_DAYS * 86_400_000;
  return store.measurements.expandsByReason('hooks', 'filter', since).map(({ reason, results, expanded }) => ({
    filter: reason,
    results,
    expanded,
    backedOff: results >= LEAST_RESULTS && expanded / results > MAX_EXPAND_RATE,
  }));
}

export function backOffNotes(store: Store, now: number): string[] {
  return expandRates(store, now)
    .filter(({ backedOff }) => backedOff)
    .map(({ filter, results, expanded }) => {
      const why = `the agent expanded ${expanded} of its ${results} results in the last ${WINDOW_DAYS} days`;
      return `The ${filter} filter has backed off: ${why}, which is over ${MAX_EXPAND_RATE * 100}%.`;
    });
}
