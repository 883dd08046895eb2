import { sum } from '../../core/sum.ts';
import type { Thread } from '../../core/transcripts/events.ts';
import { type Interval, ratio, type SessionSaving, savedShare, savingInterval } from '../statistics.ts';
import { type Carried, noneCarried, plus } from '../usage/context/carried.ts';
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

/** Only `net` counts re-reads. Every share counts what the features themselves cost. */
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

/** What a conversation costs without the packs, and with them. */
interface ConversationCosts {
  thread: Thread;
  before: Carried;
  after: Carried;
}

/** One conversation with the packs, where nothing is read again and where the agent re-reads. */
export type SimulatedPair = Record<'plain' | 'net', ConversationCosts & Omit<Simulated, 'cost'>>;

export function savingOf(pairs: readonly SimulatedPair[]): SimulatedSaving {
  const [plain, net] = [pairs.map((pair) => pair.plain), pairs.map((pair) => pair.net)];
  const total = (own: typeof plain, key: Exclude<keyof Simulated, 'cost'>): number => sum(own, (one) => one[key]);
  const before = plain.reduce((all, one) => plus(all, one.before), noneCarried);
  const shares = sharesOf(plain);
  const fetchCost = ratio(total(plain, 'fetchCost'), before.weight);
  const fetchInput = ratio(total(plain, 'fetchInput'), before.tokenTurns);
  const at = (rate: number): Shares & { rate: number } => ({
    rate,
    costShare: shares.costShare - rate * fetchCost,
    inputShare: shares.inputShare - rate * fetchInput,
  });
  return {
    net: sharesOf(net),
    ...shares,
    atFetchBack: FETCH_BACK_RATES.map(at),
    breakEvenRate: shares.costShare > 0 && fetchCost > 0 ? shares.costShare / fetchCost : null,
    likelyFetchBack: at(Math.min(1, ratio(total(net, 'fetchedBack'), total(net, 'omissions')))),
    omissions: total(plain, 'omissions'),
    cacheRewrites: total(plain, 'rewrites'),
  };
}

export function sharesOf(costs: readonly ConversationCosts[]): Net {
  const totalsOf = (own: readonly ConversationCosts[], key: keyof Carried): SessionSaving => ({
    cost: sum(own, ({ before }) => before[key]),
    saved: sum(own, ({ before, after }) => before[key] - after[key]),
  });
  const bySession = Map.groupBy(costs, ({ thread }) => sessionKey(thread));
  const sessions = [...bySession.values()].map((own) => totalsOf(own, 'weight'));
  return {
    costShare: savedShare(sessions),
    inputShare: savedShare([totalsOf(costs, 'tokenTurns')]),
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
