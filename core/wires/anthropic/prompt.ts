import { FRAME_BYTES, type UsePart } from '../../kernel/history.ts';
import { modelAt } from '../../prices/usage.ts';
import { type JsonSpan, scan } from '../../text/json-span.ts';
import { isOurTool } from '../calls.ts';
import { hasType, stubbedValues } from '../content.ts';
import { readHistory, type UseSpans } from '../history.ts';
import { bindsHistory } from '../models.ts';
import { replaced, type Splice, spliced } from '../splice.ts';
import type { Prompt } from '../wire.ts';
import { anchored, lifetimeOf, marksOf } from './breakpoints.ts';
import { messageItems } from './items.ts';

export function readPrompt(body: Buffer): Prompt | undefined {
  const request = scan(body);
  const model = request?.get('model')?.text;
  const messages = request?.get('messages');
  // A thread keeps the history at the provider, so the request holds only part of it.
  if (!request || !model || !messages?.isList || request.get('thread')) return undefined;
  const headBytes = (request.get('tools')?.bytes ?? 0) + (request.get('system')?.bytes ?? 0);
  const read = readHistory(messages.items.flatMap(messageItems), FRAME_BYTES, headBytes);
  if (!read?.isPaired) return undefined;
  const marks = marksOf(request);

  return {
    model,
    billing: { model: modelAt(model, request.get('speed')?.text) },
    history: read.history,
    caching: { lifetimeMs: lifetimeOf(marks), keepsPrefix: true },
    bound: bindsHistory(model),
    headBytes,
    maxOutputTokens: Number(request.get('max_tokens')?.raw) || undefined,
    offered: (tool) => offered(request, tool),
    original: read.original,
    rewrite({ replace = [], anchors = [] }) {
      const calls = anchors.map((use) => read.spansOf(use).call.block);
      const splices = [
        ...replace.flatMap(({ use, part, text }) => replacing(read.spansOf(use), part, text)),
        ...anchored(marks, calls),
      ];
      return spliced(body, splices);
    },
  };
}

/** A deferred tool counts where the model has a tool to search for it with. */
function offered(request: JsonSpan, tool: string): string | undefined {
  const tools = (request.get('tools')?.items ?? []).map((entry) => ({
    name: entry.get('name')?.text ?? '',
    deferred: entry.get('defer_loading')?.raw === 'true',
  }));
  const ours = tools.find(({ name }) => isOurTool(name, tool));
  return !ours?.deferred || tools.some(({ name }) => /^tool_?search/i.test(name)) ? ours?.name : undefined;
}

function replacing({ call, content }: UseSpans, part: UsePart, text: string): Splice[] {
  const target = part === 'input' ? call.input : content;
  if (!target) return [];
  if (part === 'input') return stubbedValues(target, text);
  if (!target.isList) return [replaced(target, text)];
  const control = target.items.findLast((block) => hasType(block, 'text') && block.get('cache_control'));
  return [replaced(target, [{ type: 'text', text, cache_control: control?.get('cache_control')?.value }])];
}
