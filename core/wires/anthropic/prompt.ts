import type { ToolUse, UsePart } from '../../kernel/history.ts';
import { modelAt } from '../../prices/usage.ts';
import { isOurTool } from '../calls.ts';
import { hasType, stubbedValues, textOf } from '../content.ts';
import { type Span, scan } from '../json/span.ts';
import { replaced, type Splice, spliced } from '../json/splice.ts';
import { bindsHistory } from '../models.ts';
import type { Prompt } from '../wire.ts';
import { anchored, lifetimeOf, marksOf } from './breakpoints.ts';
import { type Blocks, readMessages } from './history.ts';

export function readPrompt(body: Buffer): Prompt | undefined {
  const request = scan(body);
  const model = request?.get('model')?.text;
  const messages = request?.get('messages');
  // A thread keeps the history at the provider, so the request holds only part of it.
  if (!request || !model || !messages?.isList || request.get('thread')) return undefined;
  const headBytes = (request.get('tools')?.bytes ?? 0) + (request.get('system')?.bytes ?? 0);
  const read = readMessages(messages, headBytes);
  if (!read) return undefined;
  const marks = marksOf(request);
  const blocksOf = (use: ToolUse): Blocks => read.blocks.get(use) as Blocks;

  return {
    model,
    billing: { model: modelAt(model, request.get('speed')?.text) },
    history: read.history,
    caching: { lifetimeMs: lifetimeOf(marks), keepsPrefix: true },
    bound: bindsHistory(model),
    headBytes,
    maxOutputTokens: Number(request.get('max_tokens')?.raw) || undefined,
    offered: (tool) => offered(request, tool),
    original: (use, part) =>
      part === 'input' ? (blocksOf(use).call.get('input')?.raw ?? '') : textOf(blocksOf(use).result.get('content')),
    rewrite({ replace = [], anchors = [] }) {
      const calls = anchors.map((use) => blocksOf(use).call);
      const splices = [
        ...replace.flatMap(({ use, part, text }) => replacing(blocksOf(use), part, text)),
        ...anchored(marks, calls),
      ];
      return spliced(body, splices);
    },
  };
}

/** A deferred tool counts where the model has a tool to search for it with. */
function offered(request: Span, tool: string): string | undefined {
  const tools = (request.get('tools')?.items ?? []).map((entry) => ({
    name: entry.get('name')?.text ?? '',
    deferred: entry.get('defer_loading')?.raw === 'true',
  }));
  const ours = tools.find(({ name }) => isOurTool(name, tool));
  return !ours?.deferred || tools.some(({ name }) => /^tool_?search/i.test(name)) ? ours?.name : undefined;
}

function replacing({ call, result }: Blocks, part: UsePart, text: string): Splice[] {
  const target = part === 'input' ? call.get('input') : result.get('content');
  if (!target) return [];
  if (part === 'input') return stubbedValues(target, text);
  if (!target.isList) return [replaced(target, text)];
  const control = target.items.findLast((block) => hasType(block, 'text') && block.get('cache_control'));
  return [replaced(target, [{ type: 'text', text, cache_control: control?.get('cache_control')?.value }])];
}
