import { Budget, type ReservationRecord, Reservations } from '../../../core/kernel/budget.ts';
import type { Origin } from '../../../core/kernel/events.ts';
import type { Records } from '../records/records.ts';
import { spendLimits } from '../settings.ts';
import type { SpendRules, SpendScope } from './rules.ts';

export interface Limit {
  scope: SpendScope;
  usd: number;
  key: string;
  spent(records: Records): number;
}

/** The limits that are set and that this request comes under. */
export function limitsFor(rules: SpendRules, { session, project }: Origin, now: number): Limit[] {
  const day = new Date(now).setHours(0, 0, 0, 0);
  const month = new Date(day).setDate(1);
  const scopes: [SpendScope, string, (table: Records['requests' | 'charges']) => number][] = [
    ['session', session, (table) => table.spentInSession(session)],
    ['day', String(day), (table) => table.spentSince(day)],
    ['project', project && `${month} ${project}`, (table) => table.spentSince(month, project)],
  ];
  return scopes.flatMap(([scope, owner, spentIn]) => {
    const usd = rules.usd[scope];
    const spent: Limit['spent'] = ({ requests, charges }) => spentIn(requests) + spentIn(charges);
    return usd > 0 && owner ? { scope, usd, key: `${scope} ${usd} ${owner}`, spent } : [];
  });
}

export function overLimit({ scope, usd }: Limit, spent: number): string {
  const amounts = `$${spent.toFixed(2)} of the $${usd.toFixed(2)} for this ${scope} is spent or under way`;
  return `${amounts}. To change the limit: toolkit config set ${spendLimits[scope].key} DOLLARS`;
}

export interface SpendHold extends Disposable {
  /** Names the first limit that has no room for the request. */
  excess?: string;
  settle(usd: number): void;
  records(): ReservationRecord[];
}

/** Budgets exist while requests hold them. Between those, the recorded usage is the only account. */
export class Budgets {
  private readonly held = new Map<string, { budget: Budget; holders: number }>();

  /** Hold the answer with `using`, and whatever was not settled is released. */
  reserve(limits: readonly Limit[], estimateUsd: number, records: Records): SpendHold {
    const entries = limits.map((limit) => {
      const { key, scope, usd } = limit;
      const name = spendLimits[scope].key;
      return {
        limit,
        entry: this.held.get(key) ?? { budget: new Budget(name, usd, limit.spent(records)), holders: 0 },
      };
    });
    const reservations = new Reservations();
    let excess: string | undefined;
    for (const { limit, entry } of entries) {
      entry.holders++;
      this.held.set(limit.key, entry);
      if (reservations.reserve(entry.budget, estimateUsd)) continue;
      excess ??= overLimit(limit, entry.budget.spent + entry.budget.reserved);
    }
    return {
      excess,
      records: () => reservations.records,
      settle(usd) {
        for (const reservation of reservations.made) reservation.settle(usd);
      },
      [Symbol.dispose]: () => {
        reservations[Symbol.dispose]();
        for (const { limit, entry } of entries) if (--entry.holders === 0) this.held.delete(limit.key);
      },
    };
  }
}
