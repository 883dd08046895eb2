import type { Usage } from '../../../core/prices/usage.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { SpendTable } from './table.ts';

/** How a request's edits are recorded. Any other `handling` says why nothing more was left out. */
export const HANDLING = {
  filtered: 'filtered',
  stubbed: 'stubbed',
  refused: 'edit refused',
} as const;

/** For the few requests whose price depends on more than their model and tokens. */
export const TERMS_TABLE = `
  CREATE TABLE request_terms (
    id TEXT NOT NULL, at INTEGER NOT NULL, tier TEXT, region TEXT, web_searches INTEGER, PRIMARY KEY (id, at)
  ) WITHOUT ROWID`;

type RequestTerms = Pick<RequestEvent, 'tier' | 'region' | 'webSearches'>;

export interface Billed extends RequestTerms {
  /** The provider's id for its response, by which a transcript's copy is recognised. */
  id: string;
  at: number;
  host: string;
  session: string;
  agent?: string;
  project: string;
  api: string;
  model: string;
  usage: Usage;
  /** Absent for a model with no known price. */
  costUsd?: number;
  /** The bill in tokens at the price of uncached input, which needs no price. So are the two estimates. */
  weight: number;
  saved: number;
  wouldSave: number;
  /** What was done with the request, or why nothing was. */
  handling: string;
}

export interface RequestTotals {
  requests: number;
  costUsd: number;
  savedUsd: number;
  wouldSaveUsd: number;
  /** Of what the bill would have been, on all models. The dollars are for those with a price. */
  savedShare: number;
  wouldSaveShare: number;
  unpriced: number;
  handling: Record<string, number>;
}

/** What the upstreams billed, request by request. */
export class Requests extends SpendTable {
  protected readonly total = 'SELECT total(cost_usd) AS usd FROM requests';

  add({ usage, agent, costUsd, tier, region, webSearches, ...rest }: Billed): void {
    this.sql(`
      INSERT INTO requests (id, at, host, session, agent, project, api, model, input, cache_write, cache_write_1h,
                            cache_read, output, cost_usd, weight, saved, would_save, handling)
      VALUES (@id, @at, @host, @session, @agent, @project, @api, @model, @input, @cacheWrite, @cacheWrite1h,
              @cacheRead, @output, @costUsd, @weight, @saved, @wouldSave, @handling)`).run({
      ...rest,
      ...usage,
      agent: agent ?? null,
      costUsd: costUsd ?? null,
    });
    if ((tier && tier !== 'default') || region || webSearches)
      this.sql('INSERT OR REPLACE INTO request_terms VALUES (?, ?, ?, ?, ?)').run(
        rest.id,
        rest.at,
        tier ?? null,
        region ?? null,
        webSearches ?? null,
      );
  }

  all(): RequestEvent[] {
    type Row = Usage &
      Pick<Billed, 'id' | 'at' | 'api' | 'model' | 'host' | 'session' | 'project'> & {
        agent: string | null;
        tier: string | null;
        region: string | null;
        webSearches: number | null;
      };
    return this.sql<Row>(`
      SELECT id, at, api, model, host, session, agent, project, input, cache_write AS cacheWrite,
             cache_write_1h AS cacheWrite1h, cache_read AS cacheRead, output, tier, region, web_searches AS webSearches
      FROM requests LEFT JOIN request_terms USING (id, at) ORDER BY at`)
      .all()
      .map(({ id, at, api, model, host, session, agent, project, tier, region, webSearches, ...usage }) => {
        const thread = { host, session, agent: agent ?? undefined, project };
        const terms = { tier: tier ?? undefined, region: region ?? undefined, webSearches: webSearches ?? undefined };
        return { type: 'request', id, at, api, model, thread, usage, ...terms };
      });
  }

  /** The input side of each bill, by which a transcript's copy of the request is recognised. */
  handlings(): { session: string; context: number; cacheRead: number; handling: string }[] {
    return this.sql<ReturnType<Requests['handlings']>[number]>(
      'SELECT session, input + cache_write + cache_read AS context, cache_read AS cacheRead, handling FROM requests',
    ).all();
  }

  totalsSince(at: number): RequestTotals {
    const totals = this.sql<Omit<RequestTotals, 'handling'>>(`
      SELECT count(*) AS requests, total(cost_usd) AS costUsd, count(*) - count(cost_usd) AS unpriced,
             total(saved * cost_usd / weight) AS savedUsd, total(would_save * cost_usd / weight) AS wouldSaveUsd,
             coalesce(total(saved) / total(weight + saved), 0) AS savedShare,
             coalesce(total(would_save) / total(weight + saved), 0) AS wouldSaveShare
      FROM requests WHERE at >= ?`).get(at) as Omit<RequestTotals, 'handling'>;
    const kinds = this.sql<{ handling: string; count: number }>(
      'SELECT handling, count(*) AS count FROM requests WHERE at >= ? GROUP BY handling ORDER BY count DESC',
    ).all(at);
    return { ...totals, handling: Object.fromEntries(kinds.map(({ handling, count }) => [handling, count])) };
  }
}
