import { type OmissionReason, type PlanItem, planPack } from './pack-plan.ts';
import { byteLength } from './text.ts';

export const DEFAULT_INJECT_TOKENS = 800;

/** What a feature offers. Small items pack better than large ones, since none is ever cut. */
export interface ContextItem {
  /** Names the item in the record of what was left out, so it holds none of the user's text. */
  id: string;
  /** Higher gets in first: about 90 for hints, 80 for modes, 40 to 70 for recalled work, less for indexes. */
  priority: number;
  text: string;
  /** Stands once above the chosen items that share it. */
  heading?: string;
}

export interface Offer {
  /** `pack/feature`. */
  from: string;
  /** Stands once above all that is chosen from this offer. */
  preface?: string;
  items: readonly ContextItem[];
}

export interface InjectionRules {
  /** In tokens. */
  budget: number;
  loadCounter(): Promise<(text: string) => number>;
}

export interface Injection {
  text: string;
  /** Tokens, or an upper bound on them where the text was too short to need counting. */
  used: number;
  /** In the order of the offers. */
  shares: { bytes: number; injected: string[]; omitted: { id: string; reason: OmissionReason }[] }[];
}

type Candidate = PlanItem & ContextItem & { offer: Offer };

/** The one injector: every pack's context, in priority order, within one budget. Equal offers give equal bytes. */
export async function inject(offers: readonly Offer[], { budget, loadCounter }: InjectionRules): Promise<Injection> {
  // A token is at least a byte. So what fits as bytes fits, and the vocabulary, which is slow to load, can stay unread.
  const bySize = select(offers, budget, byteLength);
  const fits = bySize.shares.every(({ omitted }) => omitted.every(({ reason }) => reason === 'duplicate'));
  return fits || budget === 0 ? bySize : select(offers, budget, await loadCounter());
}

function select(offers: readonly Offer[], budget: number, count: (text: string) => number): Injection {
  const lineCost = (line: string | undefined): number => (line ? count(`${line}\n`) : 0);
  const candidates = offers.flatMap((offer) =>
    offer.items.map((item): Candidate => {
      const text = item.text.toWellFormed();
      return { ...item, text, offer, source: `${offer.from}\n${item.heading ?? ''}`, cost: lineCost(text) };
    }),
  );
  // The parts' costs leave out prefaces and the joins between parts, so the whole is counted, and refitted if over.
  for (let room = budget; ; ) {
    const { selected, omitted } = planPack(candidates, {
      budget: room,
      sourceCost: ({ heading }) => lineCost(heading),
    });
    const blocks = render(selected);
    const text = [...blocks.values()].join('\n\n');
    const used = count(text);
    if (used <= budget) {
      const shares = offers.map((offer) => ({
        bytes: byteLength(blocks.get(offer) ?? ''),
        injected: selected.filter((item) => item.offer === offer).map(({ id }) => id),
        omitted: omitted.flatMap(({ item, reason }) => (item.offer === offer ? { id: item.id, reason } : [])),
      }));
      return { text, used, shares };
    }
    room -= used - budget;
  }
}

/** One block for each offer. Blocks, and the headings within one, stand in the order of their best items. */
function render(selected: readonly Candidate[]): Map<Offer, string> {
  const blocks = new Map<Offer, string>();
  for (const [offer, items] of Map.groupBy(selected, (item) => item.offer)) {
    const sections = [...Map.groupBy(items, ({ heading }) => heading)];
    const lines = sections.flatMap(([heading, members]) => [heading, ...members.map(({ text }) => text)]);
    blocks.set(offer, [offer.preface, ...lines].filter(Boolean).join('\n'));
  }
  return blocks;
}
