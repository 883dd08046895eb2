import { existsSync } from 'node:fs';
import type { Prices } from '../../../core/prices/prices.ts';
import { sum } from '../../../core/sum.ts';
import type { RequestEvent } from '../../../core/transcripts/events.ts';
import { RequestSet } from '../../../core/transcripts/request-set.ts';
import { hostNamed } from '../../../hosts/registry.ts';
import { Sources } from '../../usage/sources/find.ts';
import { readRequestsInto } from '../../usage/sources/read.ts';
import type { Workspace } from './workspace.ts';

export interface MeteredUsage {
  costUsd: number;
  coldCostUsd: number;
  turns: number;
  /** The dearest request, which stands in for one that was cut off. */
  dearestUsd: number;
  /** A model with no price, whose requests are missing from the costs. */
  unpriced?: string;
}

export const NOTHING: MeteredUsage = { costUsd: 0, coldCostUsd: 0, turns: 0, dearestUsd: 0 };

/** What a workspace's transcripts show so far. Every arm is read from these alone, so that all are counted alike. */
export async function readMeter(workspace: Workspace, name: string, prices: Prices): Promise<MeteredUsage> {
  const host = hostNamed(name);
  const [reader, headless] = await Promise.all([host.transcripts?.(), host.headless?.()]);
  const roots = reader && headless ? reader.locate(headless.folders(workspace.home)).filter(existsSync) : [];
  // With no path, the user's own transcripts would be found.
  if (!reader || roots.length === 0) return NOTHING;
  const sources = await Sources.find({}, roots);
  const requests = new RequestSet();
  readRequestsInto(requests, sources, { home: workspace.dataDir });
  return readingOf(requests.logged(), prices);
}

export function readingOf(requests: readonly RequestEvent[], prices: Prices): MeteredUsage {
  const costOf = (request: RequestEvent): number => prices.costOf(request) ?? 0;
  const turns = requests.filter(({ aside }) => !aside).sort((a, b) => a.at - b.at);
  const keepsAnHour = requests.some(({ usage }) => usage.cacheWrite1h > 0);
  // What the first request read from the cache, another run wrote there.
  const cold = (request: RequestEvent): RequestEvent => {
    const { usage } = request;
    const cacheWrite1h = usage.cacheWrite1h + (keepsAnHour ? usage.cacheRead : 0);
    return {
      ...request,
      usage: { ...usage, cacheRead: 0, cacheWrite: usage.cacheWrite + usage.cacheRead, cacheWrite1h },
    };
  };
  return {
    costUsd: sum(requests, costOf),
    coldCostUsd: sum(requests, (request) => costOf(request === turns[0] ? cold(request) : request)),
    turns: turns.length,
    dearestUsd: Math.max(0, ...requests.map(costOf)),
    unpriced: requests.find((request) => !prices.ratesFor(request))?.model,
  };
}
