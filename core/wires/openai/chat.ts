import { isOurTool } from '../calls.ts';
import { weightOf } from '../content.ts';
import { type Span, scan } from '../json/span.ts';
import type { Prompt, Wire } from '../wire.ts';
import { type Item, promptOf } from './prompt.ts';
import { error, gather } from './reply.ts';

function itemsOf(message: Span): Item[] {
  const [role, content] = [message.get('role'), message.get('content')];
  if (role?.is('tool')) return [{ is: 'result', id: message.get('tool_call_id')?.text, content }];
  const calls = (message.get('tool_calls')?.items ?? []).map((call): Item => {
    const custom = call.get('custom');
    const tool = custom ?? call.get('function');
    const input = tool?.get(custom ? 'input' : 'arguments');
    return { is: 'call', id: call.get('id')?.text, name: tool?.get('name')?.text ?? '', input, freeText: !!custom };
  });
  return [{ is: 'other', byModel: role?.is('assistant') ?? false, bytes: weightOf(content) }, ...calls];
}

function read(body: Buffer): Prompt | undefined {
  const request = scan(body);
  const messages = request?.get('messages');
  if (!request || !messages?.isList) return undefined;
  const names = (request.get('tools')?.items ?? []).map((entry) => entry.get('function')?.get('name')?.text ?? '');
  return promptOf(request, messages.items.flatMap(itemsOf), (tool) => names.find((name) => isOurTool(name, tool)));
}

export const openaiChat: Wire = {
  api: 'openai',
  serves: (path) => path.endsWith('/chat/completions'),
  read,
  gather,
  error,
};
