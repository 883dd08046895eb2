import { scan } from '../../text/json-span.ts';
import { isOurTool } from '../calls.ts';
import type { Prompt, Wire } from '../wire.ts';
import { chatItems } from './items.ts';
import { promptOf } from './prompt.ts';
import { error, gather } from './reply.ts';

function read(body: Buffer): Prompt | undefined {
  const request = scan(body);
  const messages = request?.get('messages');
  if (!request || !messages?.isList) return undefined;
  const names = (request.get('tools')?.items ?? []).map((entry) => entry.get('function')?.get('name')?.text ?? '');
  return promptOf(body, request, messages.items.flatMap(chatItems), (tool) =>
    names.find((name) => isOurTool(name, tool)),
  );
}

export const openaiChat: Wire = {
  api: 'openai',
  serves: (path) => path.endsWith('/chat/completions'),
  read,
  gather,
  error,
};
