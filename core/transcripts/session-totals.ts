import { parseModelId, undated } from '../prices/names.ts';
import { contextOf, costOf, RELATIVE_RATES } from '../prices/usage.ts';
import { sum } from '../sum.ts';
import type { RequestEvent, SessionTotal, Thread } from './events.ts';

const KINDS = ['input', 'cacheWrite', 'cacheWrite1h', 'cacheRead', 'output', 'webSearches'] as const;
type Counts = Record<(typeof KINDS)[number], number>;

/**
 * Hosts make calls that they log no row for, such as a web search's, and a headless run may print nothing but its
 * total. What a total holds beyond the logged requests is billed as one more request.
 */
export class SessionTotals {
  private readonly byId = new Map<string, SessionTotal>();
  private readonly byAlias = new Map<string, Thread>();
  /** Joins sessions that share requests or an alias into one family: a session and its forks. */
  private readonly links = new Map<string, string>();

  /** A total only grows, so the largest is the latest. */
  add(total: SessionTotal): void {
    for (const alias of total.aliases ?? []) {
      this.link(this.byAlias.get(alias) ?? total.thread, total.thread);
      this.byAlias.set(alias, total.thread);
    }
    const known = this.byId.get(total.id);
    if (!known || weightOf([total]) >= weightOf([known])) this.byId.set(total.id, total);
  }

  all(): SessionTotal[] {
    return [...this.byId.values()];
  }

  link(a: Thread, b: Thread): void {
    if (a.session === b.session) return;
    const [from, to] = [this.familyOf(b), this.familyOf(a)];
    if (from !== to) this.links.set(from, to);
  }

  /** Adds the unlogged rest, and gives each request its share of the host's own dollars. */
  complete(requests: RequestEvent[]): RequestEvent[] {
    if (this.byId.size === 0) return requests;
    const logged = Map.groupBy(requests, ({ thread }) => this.familyOf(thread));
    const rests = [...Map.groupBy(this.all(), ({ thread }) => this.familyOf(thread))].flatMap(([family, all]) => {
      // A fork's total includes an unknown part of its parent's, so only the largest is used.
      const sessions = [...Map.groupBy(all, ({ thread }) => thread.session).values()];
      const totals = sessions.reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a));
      const own = logged.get(family) ?? [];
      const rest = restOf(totals, own);
      shareDollars(all, [...own, ...rest]);
      return rest;
    });
    return [...requests, ...rests];
  }

  private familyOf({ host, session }: Thread): string {
    let key = `${host} ${session}`;
    for (let next = this.links.get(key); next !== undefined; next = this.links.get(key)) key = next;
    return key;
  }
}

function restOf(totals: readonly SessionTotal[], logged: readonly RequestEvent[]): RequestEvent[] {
  // A total that names no model cannot be set against requests.
  if (logged.length > 0 && totals.some(({ model }) => model === 'unknown')) return [];
  // Totals and requests may spell a model differently, so no more is added than is missing over all models.
  const missing = less(countsOf(totals), countsOf(logged));
  const loggedBy = byModel(logged);
  return [...byModel(totals)].flatMap(([name, own]): RequestEvent[] => {
    const rest = less(countsOf(own), countsOf(loggedBy.get(name) ?? []));
    for (const kind of KINDS) {
      rest[kind] = Math.min(rest[kind], missing[kind]);
      missing[kind] -= rest[kind];
    }
    const { webSearches, ...usage } = { ...rest, cacheWrite1h: Math.min(rest.cacheWrite1h, rest.cacheWrite) };
    if (contextOf(usage) + usage.output + webSearches === 0) return [];
    const { thread, at, model, api, subscription } = own.reduce((a, b) => (b.at > a.at ? b : a));
    const id = `${thread.session}:rest:${name}`;
    return [
      { type: 'request', thread, at, id, model, api, subscription, usage, webSearches, aside: true, isSum: true },
    ];
  });
}

function shareDollars(totals: readonly SessionTotal[], requests: readonly RequestEvent[]): void {
  const requestsBy = byModel(requests);
  for (const [name, own] of byModel(totals.filter(({ hostUsd }) => hostUsd))) {
    const sharers = requestsBy.get(name) ?? [];
    const rate = sum(own, ({ hostUsd = 0 }) => hostUsd) / (weightOf(own) || weightOf(sharers));
    if (Number.isFinite(rate)) for (const request of sharers) request.hostUsd ??= rate * weightOf([request]);
  }
}

function byModel<T extends { model: string }>(items: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const [model, own] of Map.groupBy(items, (item) => item.model)) {
    const name = undated(parseModelId(model).name);
    groups.set(name, (groups.get(name) ?? []).concat(own));
  }
  return groups;
}

function weightOf(items: readonly SessionTotal[]): number {
  return sum(items, ({ usage }) => costOf(usage, RELATIVE_RATES));
}

function countsFrom(countOf: (kind: keyof Counts) => number): Counts {
  return Object.fromEntries(KINDS.map((kind) => [kind, countOf(kind)])) as Counts;
}

function countsOf(items: readonly SessionTotal[]): Counts {
  return countsFrom((kind) => sum(items, (item) => (kind === 'webSearches' ? (item[kind] ?? 0) : item.usage[kind])));
}

function less(a: Counts, b: Counts): Counts {
  return countsFrom((kind) => Math.max(0, a[kind] - b[kind]));
}
