import type { Excludes } from '../../../core/kernel/exclusions.ts';
import type { HistoryMessage } from '../../../core/kernel/history.ts';
import type { CallEvent, TranscriptEvent } from '../../../core/transcripts/events.ts';
import { parsed } from '../../../core/transcripts/fields.ts';

/**
 * The messages that each of a conversation's summaries replaced, oldest first. A transcript only grows, so each part
 * is the same whenever it is read. Excluded calls are left out. `rest` is what follows the last summary.
 */
export function summarisedParts(
  events: Iterable<TranscriptEvent>,
  excludes: Excludes,
): { parts: HistoryMessage[][]; rest: HistoryMessage[] } {
  const parts: HistoryMessage[][] = [];
  const allowed = new Set<string>();
  let messages: HistoryMessage[] = [];
  for (const event of events) {
    if (event.type === 'compaction' && !event.calls && messages.length > 0) {
      parts.push(messages);
      messages = [];
    } else if (event.type === 'call') {
      if (excludes(event.call, event.input)) allowed.delete(event.call.id);
      else {
        allowed.add(event.call.id);
        messages.push({ role: 'assistant', parts: [{ type: 'call', call: { ...event.call, input: inputOf(event) } }] });
      }
    } else if (event.type === 'result' && allowed.has(event.call.id)) {
      const { text, failed } = event.result;
      messages.push({ role: 'user', parts: [{ type: 'result', callId: event.call.id, text, failed }] });
    } else if (event.type === 'text' && event.text.trim() !== '') {
      const { role, text } = event;
      if (role === 'assistant') messages.push({ role, parts: [{ type: 'text', by: 'model', text }] });
      // A host opens each part with its own instructions, which it sends again anyway.
      else if (role === 'user' || messages.length > 0)
        messages.push({ role: 'user', parts: [{ type: 'text', by: role, text }] });
    }
  }
  return { parts, rest: messages };
}

/** Arguments are JSON, but for a patch or a script. */
function inputOf({ input }: CallEvent): unknown {
  return Object.keys(parsed(input)).length > 0 ? parsed(input) : input;
}
