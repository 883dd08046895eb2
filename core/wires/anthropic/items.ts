import type { JsonSpan } from '../../text/json-span.ts';
import { hasType, weightOf } from '../content.ts';
import type { WireItem } from '../items.ts';

export function messageItems(message: JsonSpan): WireItem[] {
  const [role, content] = [message.get('role'), message.get('content')];
  const blocks = content?.isList ? content.items : content ? [content] : [];
  return blocks.map((block) => blockItem(block, role?.is('assistant') ?? false, role?.is('user')));
}

export function blockItem(block: JsonSpan, byModel: boolean, byUser?: boolean): WireItem {
  if (hasType(block, 'tool_use'))
    return {
      is: 'call',
      block,
      id: block.get('id')?.text,
      name: block.get('name')?.text ?? '',
      input: block.get('input'),
    };
  if (hasType(block, 'tool_result'))
    return {
      is: 'result',
      id: block.get('tool_use_id')?.text,
      content: block.get('content'),
      failed: block.get('is_error')?.raw === 'true',
    };
  return { is: 'other', byModel, byUser, bytes: weightOf(block) };
}
