import type { ReplayReport } from '../../engines/replay/replay.ts';
import type { SavingWithVerdict } from '../../engines/replay/saving.ts';
import type { ShippedPack } from '../../engines/replay/variants.ts';
import { outcomeText } from '../views/replay.ts';

export interface PackOffer {
  name: string;
  description: string;
  installed: boolean;
  /** With nothing read again. `null` where it is unmeasured. */
  costShare: number | null;
  /** Where another pack would take some of its conversations, only what is left to it. */
  net: SavingWithVerdict['net'] | null;
  /** What the user's history says about it. */
  finding: string;
  suggested: boolean;
}

/**
 * A pack is suggested if it would save money on today's default models, after likely re-reads, and has not failed its kill
 * number. With no history to go by, those are that cut the bill from inside one of the user's `hosts`, with no proxy.
 */
export function offersOf(
  packs: readonly ShippedPack[],
  report: ReplayReport,
  installed: ReadonlySet<string>,
  hosts: readonly string[] = [],
): PackOffer[] {
  const savings = new Map((report.onDefaultModels ?? report).packs.map((saving) => [saving.name, saving]));
  const pays = (net: PackOffer['net'] = null): boolean => net !== null && net.costShare > 0 && net.verdict !== 'fail';
  return packs.map(({ manifest: { name, description, wiring } }) => {
    const offer = { name, description, installed: installed.has(name), costShare: null, net: null };
    const saving = savings.get(name);
    if (!saving) return { ...offer, finding: 'unmeasured: no transcript shows what it saves', suggested: false };
    const { costShare, foldsIn, beside } = saving;
    if (report.billed.requests === 0) {
      const hasHost = !foldsIn || hosts.length === 0 || hosts.some((host) => foldsIn.includes(host));
      const suggested = hasHost && !wiring.baseUrl && !offer.installed;
      return { ...offer, finding: 'unmeasured: there is no history to replay', suggested };
    }
    const isBeside = beside && (installed.has(beside.pack) || pays(savings.get(beside.pack)?.net));
    const { net } = isBeside ? beside : saving;
    const finding = `${outcomeText(net)}${isBeside ? `, in the conversations that ${beside.pack} does not serve` : ''}`;
    return { ...offer, costShare, net, finding, suggested: pays(net) && !offer.installed };
  });
}
