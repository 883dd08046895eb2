import { sum } from '../../core/sum.ts';
import type { Thread } from '../../core/transcripts/events.ts';
import { type Interval, ratio, type SessionSaving, savedShare, savingInterval } from '../statistics.ts';
import { sessionKey } from '../usage/context/conversation.ts';
import type { Simulated } from './simulate.ts';

export const FETCH_BACK_RATES = [0, 0.05, 0.1] as const;

export type Verdict = 'pass' | 'fail' | 'inconclusive' | 'unmeasured';

export interface Shares {
  costShare: number;
  inputShare: number;
}

/** The headline: what is saved once the agent's likely re-reads are paid for, and the pack has backed off as it would. */
export interface Net extends Shares {
  /** On priced models only. */
  costUsd: number;
  /** 95%, from resampling the sessions. `null` with too few of them. */
  interval: Interval | null;
  /** The session that gains least, as a share of its own cost. */
  worstSessionShare: number;
}

/** But for `net`, the shares are with nothing fetched back. All are net of what the features themselves cost. */
export interface Saving extends Net {
  net: Net;
  atFetchBack: (Shares & { rate: number })[];
  /** The fetch-back rate at which nothing is saved. `null` if nothing is left out, or nothing saved anyway. */
  breakEvenRate: number | null;
  likelyFetchBack: Shares & { rate: number };
  omissions: number;
  cacheRewrites: number;
}

export type Judged = Saving & { name: string; verdict: Verdict; net: { verdict: Verdict } };

/** A conversation as it was, and as it would have been. */
interface Pair {
  before: Simulated;
  after: Simulated;
}

export interface Trial extends Pair {
  thread: Thread;
  /** The same, with the agent's re-reads. */
  net: Pair;
}

export function savingOf(trials: readonly Trial[]): Saving {
  const total = (of: (trial: Trial) => number): number => sum(trials, of);
  const plain = sharesOf(trials, (trial) => trial);
  const fetchCost = ratio(
    total(({ after }) => after.fetchCost),
    total(({ before }) => before.cost),
  );
  const fetchInput = ratio(
    total(({ after }) => after.fetchInput),
    total(({ before }) => before.input),
  );
  const at = (rate: number): Shares & { rate: number } => ({
    rate,
    costShare: plain.costShare - rate * fetchCost,
    inputShare: plain.inputShare - rate * fetchInput,
  });
  const likely = ratio(
    total(({ net }) => net.after.fetchedBack),
    total(({ net }) => net.after.omissions),
  );
  return {
    net: sharesOf(trials, ({ net }) => net),
    ...plain,
    atFetchBack: FETCH_BACK_RATES.map(at),
    breakEvenRate: plain.costShare > 0 && fetchCost > 0 ? plain.costShare / fetchCost : null,
    likelyFetchBack: at(Math.min(1, likely)),
    omissions: total(({ after }) => after.omissions),
    cacheRewrites: total(({ after }) => after.rewrites),
  };
}

function sharesOf(trials: readonly Trial[], pairOf: (trial: Trial) => Pair): Net {
  const totalsOf = (own: readonly Trial[], key: 'cost' | 'costUsd' | 'input'): SessionSaving => ({
    cost: sum(own, (trial) => pairOf(trial).before[key]),
    saved: sum(own, (trial) => pairOf(trial).before[key] - pairOf(trial).after[key]),
  });
  const bySession = Map.groupBy(trials, ({ thread }) => sessionKey(thread));
  const sessions = [...bySession.values()].map((own) => totalsOf(own, 'cost'));
  return {
    costShare: savedShare(sessions),
    inputShare: savedShare([totalsOf(trials, 'input')]),
    costUsd: totalsOf(trials, 'costUsd').saved,
    interval: savingInterval(sessions),
    worstSessionShare:
      sessions.length === 0 ? 0 : sessions.reduce((worst, one) => Math.min(worst, savedShare([one])), 1),
  };
}

export function judge(name: string, saving: Saving, killNumber: number): Judged {
  const net = { ...saving.net, verdict: verdictOn(saving.net, killNumber) };
  return { name, ...saving, net, verdict: verdictOn(saving, killNumber) };
}

/** A saving passes or fails only if its whole interval is on one side of the kill number. */
function verdictOn({ interval }: Net, killNumber: number): Verdict {
  if (interval && interval[0] >= killNumber) return 'pass';
  return interval && interval[1] < killNumber ? 'fail' : 'inconclusive';
}
