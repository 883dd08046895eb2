import type { ToolUse, UsePart } from '../../kernel/history.ts';
import { DAY_MS, HOUR_MS } from '../../time.ts';
import { asksToExpand, callOf } from '../calls.ts';
import { holdingsOf, stubbedValues, textOf, weightOf } from '../content.ts';
import type { CallItem as Call, Item } from '../items.ts';
import { type Span, scan } from '../json/span.ts';
import { replaced, type Splice, spliced } from '../json/splice.ts';
import { bindsHistory } from '../models.ts';
import { TaskCounter } from '../tasks.ts';
import type { Caching, Prompt } from '../wire.ts';

const FRAME_BYTES = 30;
/** From GPT-5.6 on, the cache is kept at breakpoints. Before, it is kept for every prefix. */
const CACHES_EVERY_PREFIX = /(?:^|\/)(?:o\d|codex-|gpt-(?:[34]|5(?!\.(?:[6-9]|\d\d))))/;
const FAILED_COMMAND = /^(?:Process exited with code|Exit code:) [1-9]/m;

interface Made {
  call: Call;
  turn: number;
  task: number;
  at: number;
}

interface Pair {
  call: Call;
  content?: Span;
}

export function promptOf(request: Span, items: readonly Item[], offered: Prompt['offered']): Prompt | undefined {
  const model = request.get('model')?.text;
  const headBytes = (request.get('tools')?.bytes ?? 0) + (request.get('instructions')?.bytes ?? 0);
  const open = new Map<string, Made>();
  const tasks = new TaskCounter();
  const pairs = new Map<ToolUse, Pair>();
  const seen = new Set<string>();
  let at = headBytes;
  let turns = 0;
  let answering = false;
  for (const item of items) {
    const byModel = item.is === 'call' || (item.is === 'other' && item.byModel);
    if (byModel && !answering) turns++;
    answering = byModel;
    tasks.see(item);
    if (item.is === 'other') at += item.bytes;
    else if (item.is === 'call') {
      if (!item.id || seen.has(item.id)) return undefined;
      seen.add(item.id);
      open.set(item.id, { call: item, turn: turns, task: tasks.task, at });
      at += FRAME_BYTES + (item.input?.bytes ?? 0);
    } else {
      const made = open.get(item.id ?? '');
      open.delete(item.id ?? '');
      if (made) pairs.set(toolUse(made, item.content, at), { call: made.call, content: item.content });
      at += FRAME_BYTES + weightOf(item.content);
    }
  }
  if (!model) return undefined;
  const pairOf = (use: ToolUse): Pair => pairs.get(use) as Pair;
  const limit = request.get('max_output_tokens') ?? request.get('max_completion_tokens') ?? request.get('max_tokens');

  return {
    model,
    billing: { model, tier: request.get('service_tier')?.text },
    history: { uses: [...pairs.keys()].sort((a, b) => a.callAt - b.callAt), turns, task: tasks.task, bytes: at },
    caching: { ...cachingOf(model), ...(asksForLongCache(request) && { lifetimeMs: DAY_MS }) },
    bound: bindsHistory(model),
    headBytes,
    maxOutputTokens: Number(limit?.raw) || undefined,
    offered,
    original: (use, part) => (part === 'input' ? (pairOf(use).call.input?.text ?? '') : textOf(pairOf(use).content)),
    rewrite({ replace = [] }) {
      const splices = replace.flatMap(({ use, part, text }) => replacing(pairOf(use), part, text));
      return spliced(request.source, splices);
    },
  };
}

/** OpenAI promises no end to its cache's life. After an hour, a hit is the exception. */
export function cachingOf(model: string): Caching {
  return { lifetimeMs: HOUR_MS, keepsPrefix: CACHES_EVERY_PREFIX.test(model) };
}

function asksForLongCache(request: Span): boolean {
  const asked = [request.get('prompt_cache_retention'), request.get('prompt_cache_options')?.get('ttl')];
  return asked.some((lifetime) => lifetime?.text?.endsWith('h'));
}

function toolUse(made: Made, content: Span | undefined, at: number): ToolUse {
  const { id = '', name, input, encoded } = made.call;
  const text = input?.text ?? '';
  const call = callOf(id, name, encoded === 'text' ? text : scan(Buffer.from(text)));
  const opening = content?.source.toString('latin1', content.start, Math.min(content.end, content.start + 200)) ?? '';
  return {
    call,
    turn: made.turn,
    task: made.task,
    callAt: made.at,
    inputBytes: input?.bytes ?? 0,
    resultAt: at,
    resultBytes: weightOf(content),
    failed: FAILED_COMMAND.test(opening.slice(1).replaceAll('\\n', '\n')),
    holds: holdingsOf(content),
    expands: asksToExpand(call, text),
  };
}

function replacing({ call, content }: Pair, part: UsePart, text: string): Splice[] {
  if (part === 'result') {
    const type = content?.items[0]?.get('type')?.text;
    return content ? [replaced(content, type ? [{ type, text }] : text)] : [];
  }
  if (!call.input) return [];
  if (call.encoded === 'text') return [replaced(call.input, text)];
  const values = scan(Buffer.from(call.input.text ?? ''));
  return values ? [replaced(call.input, spliced(values.source, stubbedValues(values, text)).toString())] : [];
}
