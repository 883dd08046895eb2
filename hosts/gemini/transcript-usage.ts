import type { Usage } from '../../core/prices/usage.ts';
import type { SessionTotal, Thread } from '../../core/transcripts/events.ts';
import { count, type Fields, fields } from '../../core/transcripts/fields.ts';

/** Gemini counts cached tokens among the input, and thoughts and tools' prompts apart. */
export function usageOf({ input, cached, tool, output, thoughts }: Fields): Usage {
  const cacheRead = Math.min(count(cached), count(input));
  return {
    input: count(input) - cacheRead + count(tool),
    cacheWrite: 0,
    cacheWrite1h: 0,
    cacheRead,
    output: count(output) + count(thoughts),
  };
}

/** The `stats` that end a headless run's `json` or `stream-json`. They cover that run alone. */
export function totalsIn(stats: Fields, stamp: { thread: Thread; at: number }, model = 'unknown'): SessionTotal[] {
  const models = stats.models === undefined ? { [model]: stats } : fields(stats.models);
  return Object.entries(models).map(([name, entry]) => {
    const { tokens, input_tokens, output_tokens, total_tokens, cached } = fields(entry);
    const nested = fields(tokens);
    // The stream's form has thoughts in the total alone.
    const output = Math.max(count(output_tokens), count(total_tokens) - count(input_tokens));
    const usage = usageOf(
      tokens ? { ...nested, input: nested.prompt, output: nested.candidates } : { input: input_tokens, cached, output },
    );
    const id = `${stamp.thread.session}:total:${name}:${Object.values(usage).join('.')}`;
    return { ...stamp, id, model: name, api: 'google', usage };
  });
}
