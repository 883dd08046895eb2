import { LIMITS } from './limits.ts';
import type { Exchange } from './rounds.ts';

/** The latest commands whose last run failed. A long script is a one-off, which nobody runs again to see it pass. */
export function stillFailing(exchanges: readonly Exchange[]): Exchange[] {
  const failing = new Map<string, Exchange>();
  for (const exchange of exchanges) {
    const { call, result } = exchange;
    if (call.kind !== 'shell' || !result) continue;
    failing.delete(call.subject);
    const isShort = JSON.stringify(call.input ?? {}).length <= LIMITS.failures.bytes;
    if (result.failed && isShort && !result.media?.length) failing.set(call.subject, exchange);
  }
  return [...failing.values()].slice(-LIMITS.failures.count);
}
