import type { Pack } from '../replay/contenders.ts';
import type { Replay } from '../replay/replay.ts';
import { dollars, percent } from '../views/figures.ts';

export interface Offer {
  name: string;
  description: string;
  installed: boolean;
  /** `null` where it is unmeasured. */
  costShare: number | null;
  /** What the user's history says about it. */
  finding: string;
  suggested: boolean;
}

/**
 * A pack is suggested if it would have saved money even at its likely fetch-back rate, and has not failed its kill
 * number. With no history to go by, only the first pack is, which asks least of the user.
 */
export function offersOf(packs: readonly Pack[], report: Replay, installed: ReadonlySet<string>): Offer[] {
  const hasHistory = report.billed.requests > 0;
  return packs.map(({ manifest: { name, description } }, at) => {
    const offer = { name, description, installed: installed.has(name) };
    const saving = report.packs.find((pack) => pack.name === name);
    if (!saving || !hasHistory) {
      const finding = saving
        ? 'unmeasured: there is no history to replay'
        : 'unmeasured: no transcript shows what it saves';
      return { ...offer, costShare: null, finding, suggested: !hasHistory && at === 0 && !offer.installed };
    }
    const { costShare, costUsd, likelyFetchBack, verdict } = saving;
    const amount = report.billed.costUsd > 0 ? ` (${dollars(Math.abs(costUsd))})` : '';
    const finding =
      costShare > 0
        ? `would have saved ${percent(costShare)}${amount}, or ${percent(likelyFetchBack.costShare)} with likely fetch-backs`
        : `would have cost ${percent(-costShare)} more${amount}`;
    return {
      ...offer,
      costShare,
      finding,
      suggested: likelyFetchBack.costShare > 0 && verdict !== 'fail' && !offer.installed,
    };
  });
}
