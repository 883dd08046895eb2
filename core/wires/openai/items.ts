import type { JsonSpan } from '../../text/json-span.ts';
import { hasType, weightOf } from '../content.ts';
import type { CallItem, WireItem } from '../items.ts';

const FAILED_COMMAND = /^(?:Process exited with code|Exit code:) [1-9]/m;

/** These APIs have no mark for a failure, so it is read from how the result opens. */
function resultItem(id: string | undefined, content: JsonSpan | undefined): WireItem {
  const opening = content?.rawHead(200).slice(1).replaceAll('\\n', '\n') ?? '';
  return { is: 'result', id, content, failed: FAILED_COMMAND.test(opening) };
}

/** A custom tool takes free text, and a function takes JSON. */
function callItem(block: JsonSpan, id: string | undefined, tool: JsonSpan | undefined, isCustom: boolean): CallItem {
  const input = tool?.get(isCustom ? 'input' : 'arguments');
  return { is: 'call', block, id, name: tool?.get('name')?.text ?? '', input, encoded: isCustom ? 'text' : 'json' };
}

export function chatItems(message: JsonSpan): WireItem[] {
  const [role, content] = [message.get('role'), message.get('content')];
  if (role?.is('tool')) return [resultItem(message.get('tool_call_id')?.text, content)];
  const calls = (message.get('tool_calls')?.items ?? []).map((call): WireItem => {
    const custom = call.get('custom');
    return callItem(call, call.get('id')?.text, custom ?? call.get('function'), custom !== undefined);
  });
  return [
    { is: 'other', byModel: role?.is('assistant') ?? false, byUser: role?.is('user'), bytes: weightOf(content) },
    ...calls,
  ];
}

export function responsesItem(item: JsonSpan): WireItem {
  const id = item.get('call_id')?.text;
  if (hasType(item, 'function_call_output', 'custom_tool_call_output')) {
    return resultItem(id, item.get('output'));
  }
  if (hasType(item, 'function_call', 'custom_tool_call')) {
    return { ...callItem(item, id, item, hasType(item, 'custom_tool_call')), name: nameOf(item) };
  }
  const role = item.get('role');
  const byModel = hasType(item, 'reasoning', 'web_search_call') || (role?.is('assistant') ?? false);
  return {
    is: 'other',
    byModel,
    byUser: role?.is('user'),
    bytes: weightOf(role ? (item.get('content') ?? item) : item),
  };
}

export function nameOf(tool: JsonSpan, namespace = tool.get('namespace')?.text): string {
  const name = tool.get('name')?.text ?? '';
  return namespace?.startsWith('mcp_') ? `${namespace.replace(/_+$/, '')}__${name}` : name;
}
