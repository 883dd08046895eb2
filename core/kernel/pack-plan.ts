import { compare } from './text.ts';

export interface PlanItem {
  /** Unique within its source. */
  id: string;
  /** Where it comes from: a file, or a pack's feature. */
  source: string;
  /** Higher is chosen first. Ties go by source and then by id, never by the order of the input. */
  priority: number;
  /** In the budget's unit. It is read only when the item's turn comes, so it may be a getter. */
  cost: number;
}

export interface PlanRules<T extends PlanItem> {
  budget: number;
  maxItems?: number;
  maxPerSource?: number;
  /** Paid once, with the first item that is chosen from a source: a heading, say. */
  sourceCost?(item: T): number;
  /** Whether what has been chosen makes the item needless, as an enclosing range does. */
  isCovered?(item: T, selected: readonly T[]): boolean;
  /** A smaller form of an item that does not fit in `room`, such as a file's signatures. */
  reduce?(item: T, room: number): T | undefined;
}

export type OmissionReason =
  | 'duplicate'
  | 'covered'
  | 'item-limit'
  | 'source-limit'
  /** A smaller form was chosen in its place. */
  | 'reduced'
  /** It would not fit even if it were alone. */
  | 'too-large'
  /** Items of higher priority took the room. */
  | 'over-budget';

export interface PackPlan<T extends PlanItem> {
  /** Best first. */
  selected: T[];
  omitted: { item: T; reason: OmissionReason }[];
  used: number;
  budget: number;
}

/** The one selection engine. It fills the budget in priority order, and passes over what does not fit. */
export function planPack<T extends PlanItem>(items: readonly T[], rules: PlanRules<T>): PackPlan<T> {
  const { budget, maxItems = Number.POSITIVE_INFINITY, maxPerSource = Number.POSITIVE_INFINITY } = rules;
  const plan: PackPlan<T> = { selected: [], omitted: [], used: 0, budget };
  const taken = new Map<string, Set<string>>();

  const consider = (item: T): OmissionReason | undefined => {
    const siblings = taken.get(item.source) ?? new Set<string>();
    if (siblings.has(item.id)) return 'duplicate';
    if (rules.isCovered?.(item, plan.selected)) return 'covered';
    if (plan.selected.length >= maxItems) return 'item-limit';
    if (siblings.size >= maxPerSource) return 'source-limit';
    const overhead = siblings.size === 0 ? (rules.sourceCost?.(item) ?? 0) : 0;
    const room = budget - plan.used - overhead;
    const { cost } = item;
    const form = cost <= room ? item : room > 0 ? rules.reduce?.(item, room) : undefined;
    const price = form === item ? cost : form?.cost;
    if (!form || price === undefined || !(price <= room)) return cost + overhead > budget ? 'too-large' : 'over-budget';
    plan.selected.push(form);
    plan.used += price + overhead;
    taken.set(item.source, siblings.add(item.id));
    return form === item ? undefined : 'reduced';
  };

  for (const item of items.toSorted(bestFirst)) {
    const reason = consider(item);
    if (reason) plan.omitted.push({ item, reason });
  }
  return plan;
}

function bestFirst(a: PlanItem, b: PlanItem): number {
  return b.priority - a.priority || compare(a.source, b.source) || compare(a.id, b.id);
}
