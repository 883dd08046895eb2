import { modelAt } from '../../prices/usage.ts';
import { isOurTool } from '../calls.ts';
import { hasType, stubbedValues, textOf } from '../content.ts';
import type { ToolUse } from '../history.ts';
import { type Span, scan } from '../json/span.ts';
import { appended, replaced, type Splice, spliced, withField } from '../json/splice.ts';
import { bindsHistory } from '../models.ts';
import type { Edits, Part, Prompt } from '../wire.ts';
import { anchored, lifetimeOf, marksOf } from './breakpoints.ts';
import { type Blocks, readMessages } from './history.ts';

export const CLEAR_TOOL_USES = 'clear_tool_uses_20250919';
const CLEARING_BETA = 'context-management-2025-06-27';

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
  const ownEdits = request.get('context_management')?.get('edits')?.items ?? [];

  return {
    model,
    billing: { model: modelAt(model, request.get('speed')?.text) },
    history: read.history,
    caching: { lifetimeMs: lifetimeOf(marks), keepsPrefix: true },
    bound: bindsHistory(model),
    clearable: ownEdits.every((edit) => edit.get('type')?.text?.startsWith('clear_thinking')),
    headBytes,
    maxOutputTokens: Number(request.get('max_tokens')?.raw) || undefined,
    offered: (tool) => offered(request, tool),
    original: (use, part) =>
      part === 'input' ? (blocksOf(use).call.get('input')?.raw ?? '') : textOf(blocksOf(use).result.get('content')),
    rewrite({ replace = [], clear, anchors = [] }) {
      const calls = anchors.map((use) => blocksOf(use).call);
      const splices = [
        ...replace.flatMap(({ use, part, text }) => replacing(blocksOf(use), part, text)),
        ...(clear ? [clearing(request, clear)] : []),
        ...anchored(marks, calls),
      ];
      const headers: Record<string, string> = clear ? { 'anthropic-beta': CLEARING_BETA } : {};
      return { body: spliced(body, splices), headers };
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

function replacing({ call, result }: Blocks, part: Part, text: string): Splice[] {
  const target = part === 'input' ? call.get('input') : result.get('content');
  if (!target) return [];
  if (part === 'input') return stubbedValues(target, text);
  if (!target.isList) return [replaced(target, text)];
  const control = target.items.findLast((block) => hasType(block, 'text') && block.get('cache_control'));
  return [replaced(target, [{ type: 'text', text, cache_control: control?.get('cache_control')?.value }])];
}

/** Ours goes last, since the provider wants an edit of thinking first. Its default trigger would wait for 100,000 tokens. */
function clearing(request: Span, { keep, excludeTools, inputsOf }: NonNullable<Edits['clear']>): Splice {
  const edit = {
    type: CLEAR_TOOL_USES,
    trigger: { type: 'input_tokens', value: 1 },
    keep: { type: 'tool_uses', value: keep },
    exclude_tools: excludeTools,
    ...(inputsOf.length > 0 && { clear_tool_inputs: inputsOf }),
  };
  const management = request.get('context_management');
  if (!management?.isObject) return withField(request, 'context_management', { edits: [edit] });
  const edits = management.get('edits');
  return edits?.isList ? appended(edits, JSON.stringify(edit)) : withField(management, 'edits', [edit]);
}
