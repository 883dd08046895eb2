import type { Usage } from '../../../core/prices/usage.ts';
import { BYTES_PER_TOKEN } from '../../../core/wires/models.ts';
import type { Prompt } from '../../../core/wires/wire.ts';

/** Agents allow a hundred times what an answer takes. Reserving all of that would refuse requests far below a limit. */
const LIKELY_OUTPUT_TOKENS = 2000;

/** A guess at the bill: the history up to the last answer is cached, and the rest is written. */
export function estimatedUsage({ history, caching, maxOutputTokens = LIKELY_OUTPUT_TOKENS }: Prompt): Usage {
  const old = caching.lifetimeMs > 0 ? (history.uses.at(-1)?.callAt ?? 0) : 0;
  const [cacheRead, cacheWrite] = [old / BYTES_PER_TOKEN, (history.bytes - old) / BYTES_PER_TOKEN];
  return { input: 0, cacheRead, cacheWrite, cacheWrite1h: 0, output: Math.min(maxOutputTokens, LIKELY_OUTPUT_TOKENS) };
}

/** The same for a body that no wire understands, of which nothing is known to be cached. */
export function estimatedFromSize(bytes: number): Usage {
  return { input: bytes / BYTES_PER_TOKEN, cacheRead: 0, cacheWrite: 0, cacheWrite1h: 0, output: LIKELY_OUTPUT_TOKENS };
}
