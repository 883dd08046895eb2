// OpenCode's messages, as its plugin is handed them before each request, and as the neutral history.
import type { HistoryMessage, Media, MessagePart } from '../../../core/kernel/history.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { count, type Fields, fields, list, text } from '../../../core/transcripts/fields.ts';
import { callOf } from '../calls.ts';

export interface StoredMessage {
  info: Fields;
  parts: Fields[];
}

/**
 * What a fold does to the stored parts: the fields that a part gets, or `null` where it is left out. A key is a
 * part's place, `<message>.<part>`, which a fork keeps though it changes every id.
 */
export type PartEdits = Record<string, Fields | null>;

/** A policy that changes a part or a message copies it, and so keeps its `place`. */
export type Placed<T> = T & { place?: string };

/** The history that the model gets with these edits. It holds what OpenCode sends, and nothing that it only stores. */
export function readMessages(messages: readonly StoredMessage[], edits: PartEdits): Placed<HistoryMessage>[] {
  return messages.flatMap((message, at) => {
    if (!isSent(message)) return [];
    const isUser = message.info.role === 'user';
    const parts = message.parts.flatMap((stored, index) => {
      const place = `${at}.${index}`;
      if (edits[place] === null) return [];
      return (isUser ? userParts : modelParts)({ ...stored, ...edits[place] }).map((part) => ({ ...part, place }));
    });
    const turns: Placed<HistoryMessage>[] = [
      { role: isUser ? 'user' : 'assistant', parts: parts.filter(({ type }) => type !== 'result'), place: `${at}` },
      { role: 'user', parts: parts.filter(({ type }) => type === 'result') },
    ];
    return turns.filter((turn) => turn.parts.length > 0);
  });
}

/** Of the answers that failed, only one that the user stopped part way is sent again. */
function isSent({ info, parts }: StoredMessage): boolean {
  if (!info.error) return true;
  const hasBegun = parts.some(({ type }) => type !== 'step-start' && type !== 'reasoning');
  return fields(info.error).name === 'MessageAbortedError' && hasBegun;
}

function userParts(part: Fields): MessagePart[] {
  // A file of text follows in a part of its own.
  if (part.type === 'file') return /^text\/plain|x-directory/.test(text(part.mime)) ? [] : [mediaOf(part)];
  if (part.type === 'compaction') return [{ type: 'text', by: 'host', text: 'What did we do so far?' }];
  if (part.type !== 'text' || part.ignored || !part.text) return [];
  // OpenCode would not repeat a reminder, such as plan mode's, so it has to stay as a skill does.
  const isSkill = text(part.text).trimStart().startsWith('<system-reminder>');
  return [{ type: 'text', by: part.synthetic ? 'host' : 'user', text: text(part.text), isSkill }];
}

function modelParts(part: Fields): MessagePart[] {
  if (part.type === 'text' && part.text) return [{ type: 'text', by: 'model', text: text(part.text) }];
  // An empty text only stands between two blocks of reasoning, and goes with them.
  if (part.type === 'text' || part.type === 'reasoning')
    return [{ type: 'thinking', bytes: byteLength(text(part.text)) }];
  // The result of the provider's own tool has a form that only the provider may write.
  if (part.type !== 'tool' || fields(part.metadata).providerExecuted) return [];
  const state = fields(part.state);
  const call = callOf(text(part.callID), text(part.tool), fields(state.input));
  const metadata = fields(state.metadata);
  const isCleared = Boolean(fields(state.time).compacted);
  const output = isCleared ? '[Old tool result content cleared]' : text(state.output);
  const error =
    text(metadata.interrupted && metadata.output) || text(state.error) || '[Tool execution was interrupted]';
  const isComplete = state.status === 'completed';
  const media = isCleared ? [] : list(state.attachments).map((file) => mediaOf(fields(file)));
  const failed = !isComplete || count(metadata.exit) > 0;
  return [
    { type: 'call', call },
    { type: 'result', callId: call.id, text: isComplete ? output : error, failed, ...(media.length > 0 && { media }) },
  ];
}

function mediaOf(file: Fields): Media {
  const url = text(file.url);
  const head = /^data:[^,]*;base64,/.exec(url)?.[0];
  return { type: 'media', mediaType: text(file.mime), base64: head && url.slice(head.length) };
}
