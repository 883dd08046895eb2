import { SERVER_NAME } from '../../mcp/tool.ts';
import { isOurTool } from '../calls.ts';
import { hasType, textOf, weightOf } from '../content.ts';
import { type Span, scan } from '../json/span.ts';
import type { Prompt, Wire } from '../wire.ts';
import { type Item, promptOf } from './prompt.ts';
import { error, gather } from './reply.ts';

function itemOf(item: Span): Item {
  const id = item.get('call_id')?.text;
  if (hasType(item, 'function_call_output', 'custom_tool_call_output')) {
    return { is: 'result', id, content: item.get('output') };
  }
  if (hasType(item, 'function_call', 'custom_tool_call')) {
    const freeText = hasType(item, 'custom_tool_call');
    return { is: 'call', id, name: nameOf(item), input: item.get(freeText ? 'input' : 'arguments'), freeText };
  }
  const byModel = hasType(item, 'reasoning') || (item.get('role')?.is('assistant') ?? false);
  return { is: 'other', byModel, bytes: weightOf(item.get('role') ? (item.get('content') ?? item) : item) };
}

function nameOf(tool: Span, namespace = tool.get('namespace')?.text): string {
  const name = tool.get('name')?.text ?? '';
  return namespace?.startsWith('mcp_') ? `${namespace.replace(/_+$/, '')}__${name}` : name;
}

/** Tools stand in the request, in an item, or as a namespace that a developer message says can be searched for. */
function offered(request: Span, input: readonly Span[], tool: string): string | undefined {
  const listed = [request, ...input].flatMap((holder) => holder.get('tools')?.items ?? []);
  const names = listed.flatMap((entry) => [
    nameOf(entry),
    ...(entry.get('tools')?.items ?? []).map((inner) => nameOf(inner, entry.get('name')?.text)),
  ]);
  const ours = names.find((name) => isOurTool(name, tool));
  if (ours) return ours;
  const namespace = `mcp__${SERVER_NAME}`;
  const deferred = new RegExp(`\\n- ${namespace}(?:__)?(?::|\\n)`);
  const mentioned =
    listed.some((entry) => entry.includes(`${namespace}__${tool}`)) ||
    input.some(
      (item) =>
        item.get('role')?.is('developer') && item.includes(namespace) && deferred.test(textOf(item.get('content'))),
    );
  return mentioned ? `${namespace}__${tool}` : undefined;
}

function read(body: Buffer): Prompt | undefined {
  const request = scan(body);
  // With either of these the provider keeps the history, so the request holds only part of it.
  if (!request || request.get('previous_response_id') || request.get('conversation')) return undefined;
  const input = request.get('input');
  if (!input) return undefined;
  const items = input.isList ? input.items : [input];
  return promptOf(request, items.map(itemOf), (tool) => offered(request, items, tool));
}

export const openaiResponses: Wire = {
  api: 'openai',
  fallsBackToHttp: true,
  serves: (path) => path.endsWith('/responses'),
  read,
  gather,
  error,
};
