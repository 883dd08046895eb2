import { sum } from '../../../core/sum.ts';
import type { Thread } from '../../../core/transcripts/events.ts';
import { sessionKey } from '../context/conversation.ts';
import { type Interval, ratio, savedShare, savingInterval } from '../statistics.ts';
import type { Simulated } from './simulate.ts';

export const FETCH_BACK_RATES = [0, 0.05, 0.1] as const;

export type Verdict = 'pass' | 'fail' | 'inconclusive' | 'unmeasured';

export interface Shares {
  costShare: number;
  inputShare: number;
}

/** The shares are fractions of the whole, net of all that the features cost, with nothing fetched back. */
export interface Saving extends Shares {
  /** On priced models only. */
  costUsd: number;
  /** 95%, from resampling the sessions. `null` with too few of them. */
  interval: Interval | null;
  atFetchBack: (Shares & { rate: number })[];
  /** The fetch-back rate at which nothing is saved. `null` if nothing is left out, or nothing saved anyway. */
  breakEvenRate: number | null;
  likelyFetchBack: Shares & { rate: number };
  omissions: number;
  cacheRewrites: number;
  /** The session that gains least, as a share of its own cost. */
  worstSessionShare: number;
}

/** A conversation as it was, and as it would have been. */
export interface Trial {
  thread: Thread;
  before: Simulated;
  after: Simulated;
  likelyFetched: number;
}

export function savingOf(trials: readonly Trial[]): Saving {
  const total = (of: (trial: Trial) => number): number => sum(trials, of);
  const [cost, input] = [total(({ before }) => before.cost), total(({ before }) => before.input)];
  const saved = total(({ before, after }) => before.cost - after.cost);
  const savedInput = total(({ before, after }) => before.input - after.input);
  const [fetchCost, fetchInput] = [total(({ after }) => after.fetchCost), total(({ after }) => after.fetchInput)];
  const omissions = total(({ after }) => after.omissions);
  const sharesAt = (rate: number): Shares => ({
    costShare: ratio(saved - rate * fetchCost, cost),
    inputShare: ratio(savedInput - rate * fetchInput, input),
  });
  const sessions = [...Map.groupBy(trials, ({ thread }) => sessionKey(thread)).values()].map((own) => ({
    cost: sum(own, ({ before }) => before.cost),
    saved: sum(own, ({ before, after }) => before.cost - after.cost),
  }));
  const likely = Math.min(
    1,
    ratio(
      total(({ likelyFetched }) => likelyFetched),
      omissions,
    ),
  );
  return {
    ...sharesAt(0),
    costUsd: total(({ before, after }) => before.costUsd - after.costUsd),
    interval: savingInterval(sessions),
    atFetchBack: FETCH_BACK_RATES.map((rate) => ({ rate, ...sharesAt(rate) })),
    breakEvenRate: saved > 0 && fetchCost > 0 ? saved / fetchCost : null,
    likelyFetchBack: { rate: likely, ...sharesAt(likely) },
    omissions,
    cacheRewrites: total(({ after }) => after.rewrites),
    worstSessionShare:
      sessions.length === 0 ? 0 : sessions.reduce((worst, one) => Math.min(worst, savedShare([one])), 1),
  };
}

/** A saving passes or fails only if its whole interval is on one side of the kill number. */
export function verdictOn({ interval }: Saving, killNumber: number): Verdict {
  if (interval && interval[0] >= killNumber) return 'pass';
  return interval && interval[1] < killNumber ? 'fail' : 'inconclusive';
}
