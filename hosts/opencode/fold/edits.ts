import { isDeepStrictEqual } from 'node:util';
import type { HistoryMessage, MessagePart } from '../../../core/kernel/history.ts';
import { type Fields, fields } from '../../../core/transcripts/fields.ts';
import type { PartEdits, Placed, StoredMessage } from './messages.ts';

type PartsByPlace = Map<string | undefined, Placed<MessagePart>[]>;

/** The edits that turn `before` into `after`. They are stored, so they hold no copy of what stays, such as an excluded call. */
export function editsBetween(
  stored: readonly StoredMessage[],
  before: readonly Placed<HistoryMessage>[],
  after: readonly Placed<HistoryMessage>[],
): PartEdits {
  const [old, kept] = [byPlace(before), byPlace(after)];
  const calls = new Map([...old].flatMap(([place, [part]]) => (part?.type === 'call' ? [[part.call.id, place]] : [])));
  // A part that the policy has made anew: a gap in the place of a result, or a notice in that of an image.
  for (const message of after) {
    for (const part of message.parts.filter((one: Placed<MessagePart>) => !one.place)) {
      const isFree = (place?: string): boolean => !kept.has(place) && place?.split('.')[0] === message.place;
      const place = part.type === 'result' ? calls.get(part.callId) : [...old.keys()].find(isFree);
      if (!place) throw new Error('the fold adds a part that OpenCode has no place for');
      kept.set(place, [...(kept.get(place) ?? []), part]);
    }
  }
  const edits: PartEdits = {};
  for (const [place = '', parts] of old) {
    const now = kept.get(place);
    const [message = 0, index = 0] = place.split('.').map(Number);
    if (!now) edits[place] = null;
    else if (
      !isDeepStrictEqual(
        now.map((part) => ({ ...part, place })),
        parts,
      )
    )
      edits[place] = fieldsFor(now, stored[message]?.parts[index] ?? {});
  }
  return edits;
}

function byPlace(messages: readonly HistoryMessage[]): PartsByPlace {
  return Map.groupBy(
    messages.flatMap(({ parts }) => parts),
    (part: Placed<MessagePart>) => part.place,
  );
}

/** A stored part is one text, or a call with its result. */
function fieldsFor([first, result]: readonly MessagePart[], stored: Fields): Fields {
  if (first?.type === 'text') return { type: 'text', text: first.text, synthetic: first.by === 'host' };
  if (first?.type !== 'call' || result?.type !== 'result') throw new Error('the fold parts a call from its result');
  const { input } = first.call;
  const { status, attachments } = fields(stored.state);
  if (status !== 'completed') return { state: { status: 'error', input, error: result.text, time: {} } };
  const metadata = { exit: Number(result.failed) };
  return { state: { status, input, output: result.text, metadata, time: {}, ...(result.media && { attachments }) } };
}
