import type { ReplayReport } from '../../engines/replay/replay.ts';
import type { Net } from '../../engines/replay/saving.ts';
import type { ShippedPack } from '../../engines/replay/variants.ts';
import { outcomeText } from '../views/replay.ts';

export interface PackOffer {
  name: string;
  description: string;
  installed: boolean;
  /** With nothing read again. `null` where it is unmeasured. */
  costShare: number | null;
  net: Net | null;
  /** What the user's history says about it. */
  finding: string;
  suggested: boolean;
}

/**
 * A pack is suggested if it would save money on today's default models, after likely re-reads, and has not failed its kill
 * number. With no history to go by, only the first pack is, which asks least of the user.
 */
export function offersOf(
  packs: readonly ShippedPack[],
  report: ReplayReport,
  installed: ReadonlySet<string>,
): PackOffer[] {
  const hasHistory = report.billed.requests > 0;
  return packs.map(({ manifest: { name, description } }, at) => {
    const offer = { name, description, installed: installed.has(name) };
    const saving = (report.onDefaultModels ?? report).packs.find((pack) => pack.name === name);
    if (!saving || !hasHistory) {
      const finding = saving
        ? 'unmeasured: there is no history to replay'
        : 'unmeasured: no transcript shows what it saves';
      return { ...offer, costShare: null, net: null, finding, suggested: !hasHistory && at === 0 && !offer.installed };
    }
    const { costShare, net } = saving;
    const suggested = net.costShare > 0 && net.verdict !== 'fail' && !offer.installed;
    return { ...offer, costShare, net, finding: outcomeText(net), suggested };
  });
}
