import { hosts } from '../../../hosts/registry.ts';
import { type Conversation, sessionKey } from '../../usage/context/conversation.ts';
import type { RecordedDecision } from './decisions.ts';

/** A host's frame around a short form can make up for a smaller cut. */
const FRAME_BYTES = 300;

/** The replacements whose transcript has the whole result all the same, as when another hook's answer won. */
export async function missedChanges(
  conversations: Iterable<Conversation>,
  decisions: readonly RecordedDecision[],
): Promise<Set<RecordedDecision>> {
  const keyOf = (decision: RecordedDecision): string => `${sessionKey(decision)} ${decision.callId}`;
  const delivered = new Map(decisions.map((decision) => [keyOf(decision), 0]));
  for (const { thread, parts } of conversations) {
    const routing = await hosts[thread.host]?.routing?.();
    for (const { kind, call, failed = false, bytes } of parts) {
      // The proxy shortens these after the host has logged them.
      if (kind !== 'result' || !call || routing?.escapesHooks({ call, failed })) continue;
      const key = `${sessionKey(thread)} ${call.id}`;
      if (delivered.has(key)) delivered.set(key, bytes);
    }
  }
  const isMissed = (decision: RecordedDecision): boolean => {
    const { action, bytesBefore, bytesAfter } = decision;
    const bytes = delivered.get(keyOf(decision)) ?? 0;
    return action === 'replace' && bytes >= Math.max(bytesBefore, bytesAfter + FRAME_BYTES);
  };
  return new Set(decisions.filter(isMissed));
}
