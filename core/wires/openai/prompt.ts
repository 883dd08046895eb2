import type { UsePart } from '../../kernel/history.ts';
import { type JsonSpan, scan } from '../../text/json-span.ts';
import { DAY_MS, HOUR_MS } from '../../time.ts';
import { stubbedValues } from '../content.ts';
import { readHistory, type UseSpans } from '../history.ts';
import type { WireItem } from '../items.ts';
import { bindsHistory } from '../models.ts';
import { replaced, type Splice, spliced } from '../splice.ts';
import type { Caching, Prompt } from '../wire.ts';

const FRAME_BYTES = 30;
/** From GPT-5.6 on, the cache is kept at breakpoints. Before, it is kept for every prefix. */
const CACHES_EVERY_PREFIX = /(?:^|\/)(?:o\d|codex-|gpt-(?:[34]|5(?!\.(?:[6-9]|\d\d))))/;

export function promptOf(
  body: Buffer,
  request: JsonSpan,
  items: readonly WireItem[],
  offered: Prompt['offered'],
): Prompt | undefined {
  const model = request.get('model')?.text;
  const headBytes = (request.get('tools')?.bytes ?? 0) + (request.get('instructions')?.bytes ?? 0);
  const read = readHistory(items, FRAME_BYTES, headBytes);
  if (!model || !read) return undefined;
  const limit = request.get('max_output_tokens') ?? request.get('max_completion_tokens') ?? request.get('max_tokens');

  return {
    model,
    billing: { model, tier: request.get('service_tier')?.text },
    history: read.history,
    caching: { ...cachingOf(model), ...(asksForLongCache(request) && { lifetimeMs: DAY_MS }) },
    bound: bindsHistory(model),
    headBytes,
    maxOutputTokens: Number(limit?.raw) || undefined,
    offered,
    original: read.original,
    rewrite({ replace = [] }) {
      const splices = replace.flatMap(({ use, part, text }) => replacing(read.spansOf(use), part, text));
      return spliced(body, splices);
    },
  };
}

/** OpenAI promises no end to its cache's life. After an hour, a hit is the exception. */
export function cachingOf(model: string): Caching {
  return { lifetimeMs: HOUR_MS, keepsPrefix: CACHES_EVERY_PREFIX.test(model) };
}

function asksForLongCache(request: JsonSpan): boolean {
  const asked = [request.get('prompt_cache_retention'), request.get('prompt_cache_options')?.get('ttl')];
  return asked.some((lifetime) => lifetime?.text?.endsWith('h'));
}

function replacing({ call, content }: UseSpans, part: UsePart, text: string): Splice[] {
  if (part === 'result') {
    const type = content?.items[0]?.get('type')?.text;
    return content ? [replaced(content, type ? [{ type, text }] : text)] : [];
  }
  if (!call.input) return [];
  if (call.encoded === 'text') return [replaced(call.input, text)];
  const json = Buffer.from(call.input.text ?? '');
  const values = scan(json);
  return values ? [replaced(call.input, spliced(json, stubbedValues(values, text)).toString())] : [];
}
