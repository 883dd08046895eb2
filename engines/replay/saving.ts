import { sum } from '../../core/sum.ts';
import type { Thread } from '../../core/transcripts/events.ts';
import { type Interval, ratio, type SessionSaving, savedShare, savingInterval } from '../statistics.ts';
import { sessionKey } from '../usage/context/conversation.ts';
import type { Simulated } from './simulate.ts';

export const FETCH_BACK_RATES = [0, 0.05, 0.1] as const;

export type SavingVerdict = 'pass' | 'fail' | 'inconclusive' | 'unmeasured';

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
export interface SimulatedSaving extends Net {
  net: Net;
  atFetchBack: (Shares & { rate: number })[];
  /** The fetch-back rate at which nothing is saved. `null` if nothing is left out, or nothing saved anyway. */
  breakEvenRate: number | null;
  likelyFetchBack: Shares & { rate: number };
  omissions: number;
  cacheRewrites: number;
}

export type SavingWithVerdict = SimulatedSaving & {
  name: string;
  verdict: SavingVerdict;
  net: { verdict: SavingVerdict };
};

/** A conversation as it was, and as it would have been. */
interface Pair {
  before: Simulated;
  after: Simulated;
}

export interface ConversationCosts extends Pair {
  thread: Thread;
  /** The same, with the agent's re-reads. */
  net: Pair;
}

export function savingOf(costs: readonly ConversationCosts[]): SimulatedSaving {
  const total = (of: (one: ConversationCosts) => number): number => sum(costs, of);
  const plain = sharesOf(costs, (one) => one);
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
    net: sharesOf(costs, ({ net }) => net),
    ...plain,
    atFetchBack: FETCH_BACK_RATES.map(at),
    breakEvenRate: plain.costShare > 0 && fetchCost > 0 ? plain.costShare / fetchCost : null,
    likelyFetchBack: at(Math.min(1, likely)),
    omissions: total(({ after }) => after.omissions),
    cacheRewrites: total(({ after }) => after.rewrites),
  };
}

function sharesOf(costs: readonly ConversationCosts[], pairOf: (one: ConversationCosts) => Pair): Net {
  const totalsOf = (own: readonly ConversationCosts[], key: 'cost' | 'costUsd' | 'input'): SessionSaving => ({
    cost: sum(own, (one) => pairOf(one).before[key]),
    saved: sum(own, (one) => pairOf(one).before[key] - pairOf(one).after[key]),
  });
  const bySession = Map.groupBy(costs, ({ thread }) => sessionKey(thread));
  const sessions = [...bySession.values()].map((own) => totalsOf(own, 'cost'));
  return {
    costShare: savedShare(sessions),
    inputShare: savedShare([totalsOf(costs, 'input')]),
    costUsd: totalsOf(costs, 'costUsd').saved,
    interval: savingInterval(sessions),
    worstSessionShare:
      sessions.length === 0 ? 0 : sessions.reduce((worst, one) => Math.min(worst, savedShare([one])), 1),
  };
}

export function withVerdict(name: string, saving: SimulatedSaving, killNumber: number): SavingWithVerdict {
  const net = { ...saving.net, verdict: verdictOn(saving.net, killNumber) };
  return { name, ...saving, net, verdict: verdictOn(saving, killNumber) };
}

/** A saving passes or fails only if its whole interval is on one side of the kill number. */
function verdictOn({ interval }: Net, killNumber: number): SavingVerdict {
  if (interval && interval[0] >= killNumber) return 'pass';
  return interval && interval[1] < killNumber ? 'fail' : 'inconclusive';
}
