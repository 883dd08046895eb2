import { asksToExpand } from '../../../core/wires/calls.ts';
import type { ContextPart, Conversation } from './conversation.ts';

/** The results of `expand`, and of reading a file again. Each of the latter comes with the read before it. */
export function repeatedReads({ parts }: Pick<Conversation, 'parts'>): Map<ContextPart, ContextPart | undefined> {
  const latest = new Map<string, ContextPart>();
  const repeated = new Map<ContextPart, ContextPart | undefined>();
  for (const part of parts) {
    const { kind, call } = part;
    if (kind !== 'result' || !call) continue;
    if (asksToExpand(call)) repeated.set(part, undefined);
    if (call.kind !== 'read') continue;
    if (latest.has(call.subject)) repeated.set(part, latest.get(call.subject));
    latest.set(call.subject, part);
  }
  return repeated;
}
