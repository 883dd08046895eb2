// What the user and the host said stays. Only pastes, images, reminders and the host's long reports go to the archive.
import type { HistoryMessage, MessagePart } from '../../../core/kernel/history.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { LIMITS } from './limits.ts';
import { type Omissions, oneLine } from './omissions.ts';
import type { TextPart } from './rounds.ts';

/** Hosts wrap their reports in a tag. A skill or a summary has none, and a command's tags hold the user's words. */
const HOST_NOTICE = /^\s*<(?!command-)[a-z]+[-_][a-z_-]+>/;

/** Where something was said. */
export interface SaidAt {
  /** In the tail, or in the task under way. */
  isCurrent: boolean;
  /** In the request that opened the conversation, or the one before the current. */
  isBrief: boolean;
}

export function foldSaid(part: MessagePart, { isCurrent, isBrief }: SaidAt, omissions: Omissions): MessagePart {
  if (part.type === 'media' && part.base64 && !isCurrent)
    return { type: 'text', by: 'user', text: omissions.media(part) };
  if (part.type !== 'text' || isCurrent || isUsersCommand(part)) return part;
  const { paste, hostNoticeBytes } = LIMITS;
  const cut = (over: number, to: number): MessagePart =>
    byteLength(part.text) > over ? { ...part, text: omissions.middle(part.text, to, oneLine(part.text)) } : part;
  if (part.by === 'user')
    return cut(isBrief ? paste.briefBytes : looksTyped(part.text) ? paste.proseBytes : paste.bytes, paste.keptBytes);
  return !part.isSkill && HOST_NOTICE.test(part.text) ? cut(2 * hostNoticeBytes, hostNoticeBytes) : part;
}

/** A shell command that the user ran, or its output. It is no call, so nothing says if their switches exclude it. */
export function isUsersCommand({ text }: Pick<TextPart, 'text'>): boolean {
  return /^\s*<bash-(?:input|stdout|stderr)>/.test(text);
}

/**
 * The host's reminders beside a prompt or a result. They leave as in the host's own compaction, after which it repeats
 * those that still hold, such as the user's instructions.
 */
export function remindersIn({ parts }: HistoryMessage): TextPart[] {
  const reminders = parts.filter(
    (part): part is TextPart =>
      part.type === 'text' &&
      part.by === 'host' &&
      !part.isSkill &&
      part.text.trimStart().startsWith('<system-reminder>'),
  );
  return reminders.length < parts.length ? reminders : [];
}

/** Prose, or a list. Logs, code and data are full of digits and punctuation, which are a twentieth of written language. */
function looksTyped(text: string): boolean {
  const lines = text.split('\n').filter((line) => line.trim());
  const items = lines.filter((line) => /^\s*(?:[-*•]|\d{1,3}[.)]|#{1,6}) \S/.test(line));
  return items.length > lines.length / 2 || text.replace(/[\p{L}\p{M}\s]+/gu, '').length < 0.15 * text.length;
}
