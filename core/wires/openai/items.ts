import { hasType, weightOf } from '../content.ts';
import type { Item } from '../items.ts';
import type { Span } from '../json/span.ts';

export function chatItems(message: Span): Item[] {
  const [role, content] = [message.get('role'), message.get('content')];
  if (role?.is('tool')) return [{ is: 'result', id: message.get('tool_call_id')?.text, content }];
  const calls = (message.get('tool_calls')?.items ?? []).map((call): Item => {
    const custom = call.get('custom');
    const tool = custom ?? call.get('function');
    const input = tool?.get(custom ? 'input' : 'arguments');
    return {
      is: 'call',
      id: call.get('id')?.text,
      name: tool?.get('name')?.text ?? '',
      input,
      encoded: custom ? 'text' : 'json',
    };
  });
  return [
    { is: 'other', byModel: role?.is('assistant') ?? false, byUser: role?.is('user'), bytes: weightOf(content) },
    ...calls,
  ];
}

export function responsesItem(item: Span): Item {
  const id = item.get('call_id')?.text;
  if (hasType(item, 'function_call_output', 'custom_tool_call_output')) {
    return { is: 'result', id, content: item.get('output') };
  }
  if (hasType(item, 'function_call', 'custom_tool_call')) {
    const freeText = hasType(item, 'custom_tool_call');
    return {
      is: 'call',
      id,
      name: nameOf(item),
      input: item.get(freeText ? 'input' : 'arguments'),
      encoded: freeText ? 'text' : 'json',
    };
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

export function nameOf(tool: Span, namespace = tool.get('namespace')?.text): string {
  const name = tool.get('name')?.text ?? '';
  return namespace?.startsWith('mcp_') ? `${namespace.replace(/_+$/, '')}__${name}` : name;
}
