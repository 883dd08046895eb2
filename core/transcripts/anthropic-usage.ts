import type { Usage } from '../prices/usage.ts';
import { count, type Fields, fields, list, text } from './fields.ts';

/** A run of a model that the provider billed beside the answer. */
export interface SideRun {
  /** Absent where it is the model that answered. */
  model?: string;
  usage: Usage;
}

/** What the `usage` of Anthropic's API bills beyond its top-level counts. Claude Code logs it as it came. */
export interface Extras {
  beside: SideRun[];
  region?: string;
  webSearches?: number;
}

export function anthropicUsage(counts: Fields): Usage {
  const lifetimes = fields(counts.cache_creation);
  const cacheWrite1h = count(lifetimes.ephemeral_1h_input_tokens);
  const cacheWrite =
    count(counts.cache_creation_input_tokens) || cacheWrite1h + count(lifetimes.ephemeral_5m_input_tokens);
  return {
    input: count(counts.input_tokens),
    cacheWrite,
    cacheWrite1h: Math.min(cacheWrite1h, cacheWrite),
    cacheRead: count(counts.cache_read_input_tokens),
    output: count(counts.output_tokens),
  };
}

export function anthropicExtras(usage: Fields): Extras {
  const runs = list(usage.iterations).map(fields);
  const fallback = runs.find(({ type }) => type === 'fallback_message');
  // The top level sums the answering model's `message` runs. An attempt that declined before any output is free,
  // but for a few causes that the usage does not name.
  const isBeside = (run: Fields): boolean =>
    run.type === 'message'
      ? fallback !== undefined && run.model !== fallback.model && count(run.output_tokens) > 0
      : run.type === 'compaction' || run.type === 'advisor_message';
  return {
    beside: runs.filter(isBeside).map((run) => ({ model: text(run.model) || undefined, usage: anthropicUsage(run) })),
    region: usage.inference_geo === 'us' ? 'us' : undefined,
    webSearches: count(fields(usage.server_tool_use).web_search_requests) || undefined,
  };
}

/** The same on the wire and in a transcript, so that the two are matched. */
export function sideRunId(id: string, index: number): string {
  return `${id}#${index + 1}`;
}
