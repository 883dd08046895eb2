import { anthropicUsage } from '../../core/transcripts/anthropic-usage.ts';
import type { SessionTotal, Thread } from '../../core/transcripts/events.ts';
import { count, dollars, type Fields, fields } from '../../core/transcripts/fields.ts';

/** The session so far, by model: from a transcript's `cost-state` row, or the `result` that `claude -p` prints. */
export function totalsIn(row: Fields, stamp: { thread: Thread; at: number; subscription?: boolean }): SessionTotal[] {
  const about = (model: string): Omit<SessionTotal, 'usage'> => ({
    ...stamp,
    id: `${stamp.thread.session}:total:${model}`,
    model,
    api: 'anthropic',
    // A fork goes on with its parent's count, even where a compaction has left it none of the parent's requests.
    aliases: count(row.startTime) ? [`started ${row.startTime}`] : undefined,
  });
  // Older versions print the sum alone.
  if (row.modelUsage === undefined && row.usage)
    return [{ ...about('unknown'), usage: anthropicUsage(fields(row.usage)), hostUsd: dollars(row.total_cost_usd) }];
  return Object.entries(fields(row.modelUsage)).map(([model, entry]) => {
    const used = fields(entry);
    const cacheWrite = count(used.cacheCreationInputTokens);
    const usage = {
      input: count(used.inputTokens),
      cacheWrite,
      cacheWrite1h: Math.min(cacheWrite, count(used.cacheCreationEphemeral1hInputTokens)),
      cacheRead: count(used.cacheReadInputTokens),
      output: count(used.outputTokens),
    };
    // The host charges a model that it does not know as its default one, which is no price.
    const isGuess = row.hasUnknownModelCost === true || used.costBasis === 'unknown';
    const hostUsd = isGuess ? undefined : dollars(used.costUSD);
    return { ...about(model), usage, webSearches: count(used.webSearchRequests), hostUsd };
  });
}
