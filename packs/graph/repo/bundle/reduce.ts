import type { PlanItem } from '../../../../core/kernel/pack-plan.ts';
import type { TokenCounter } from '../../../../core/tokens/count.ts';
import type { Language } from '../../syntax/language.ts';
import { languageOf } from '../../syntax/languages/registry.ts';
import type { Vendored } from '../../syntax/parsers.ts';
import type { Structure } from '../../syntax/structure.ts';
import type { Scan } from '../inventory/scan.ts';
import type { InventoryFile } from '../receipts/inventory.ts';
import { signatureSections } from './sections.ts';

export interface BundleItem extends PlanItem {
  file: InventoryFile;
  /** Present in the reduced form. */
  signatures?: string;
}

/** When so many files have been parsed and did not fit, no more are tried. */
const MAX_TOO_LARGE = 100;
/** A header and one signature take more. */
const MIN_ROOM = 20;

/** Gives a `reduce` for each attempt at a plan. A file is parsed once, and only if its turn comes. */
export async function reducerFor(
  items: readonly BundleItem[],
  scanned: Scan,
  count: TokenCounter,
  vendored: Vendored,
): Promise<() => (item: BundleItem, room: number) => BundleItem | undefined> {
  const { structureParser } = await import('../../syntax/parsers.ts');
  const parsers = new Map<Language | undefined, (text: string) => Structure>();
  for (const language of new Set(items.flatMap(({ source }) => languageOf(source) ?? [])))
    parsers.set(language, await structureParser(language, vendored));

  const known = new Map<BundleItem, BundleItem[]>();
  const formsOf = (item: BundleItem): BundleItem[] => {
    const text = scanned.textOf(item.source);
    const definitions = parsers.get(languageOf(item.source))?.(text).definitions ?? [];
    return signatureSections(item.source, text, definitions).map((signatures) => ({
      ...item,
      signatures,
      cost: count(signatures),
    }));
  };
  return () => {
    let tooLarge = 0;
    return (item, room) => {
      if (tooLarge >= MAX_TOO_LARGE || room < MIN_ROOM) return undefined;
      const forms = known.get(item) ?? formsOf(item);
      known.set(item, forms);
      const form = forms.find(({ cost }) => cost <= room);
      if (!form && forms.length > 0) tooLarge++;
      return form;
    };
  };
}
