import { SERVER_NAME } from '../../installation/server-names.ts';
import { type JsonSpan, scan } from '../../text/json-span.ts';
import { isOurTool } from '../calls.ts';
import { textOf } from '../content.ts';
import type { Prompt, Wire } from '../wire.ts';
import { nameOf, responsesItem } from './items.ts';
import { promptOf } from './prompt.ts';
import { error, gather } from './reply.ts';

/** Tools stand in the request, in an item, or as a namespace that a developer message says can be searched for. */
function offered(request: JsonSpan, input: readonly JsonSpan[], tool: string): string | undefined {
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
    listed.some((entry) => entry.raw.includes(`${namespace}__${tool}`)) ||
    input.some(
      (item) =>
        item.get('role')?.is('developer') && item.raw.includes(namespace) && deferred.test(textOf(item.get('content'))),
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
  return promptOf(body, request, items.map(responsesItem), (tool) => offered(request, items, tool));
}

export const openaiResponses: Wire = {
  api: 'openai',
  fallsBackToHttp: true,
  // A request to compact holds the whole history too, which has to arrive as it did before.
  serves: (path) => /\/responses(?:\/compact)?$/.test(path),
  read,
  gather,
  error,
};
