import { hasType, weightOf } from '../content.ts';
import type { Item } from '../items.ts';
import type { Span } from '../json/span.ts';

export function blockItem(block: Span, byModel: boolean): Item {
  if (hasType(block, 'tool_use'))
    return { is: 'call', id: block.get('id')?.text, name: block.get('name')?.text ?? '', input: block.get('input') };
  if (hasType(block, 'tool_result'))
    return { is: 'result', id: block.get('tool_use_id')?.text, content: block.get('content') };
  return { is: 'other', byModel, bytes: weightOf(block) };
}
