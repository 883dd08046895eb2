// What the user and the host said stays. Only pastes, images, reminders and the host's long reports go to the archive.
import type { HistoryMessage, MessagePart } from '../../../core/kernel/history.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { LIMITS } from './limits.ts';
import { type Omissions, oneLine } from './omissions.ts';
import type { TextPart } from './rounds.ts';

/** Hosts wrap their reports in a tag. A skill or a summary has none, and a command's tags hold the user's words. */
const HOST_NOTICE = /^\s*<(?!command-)[a-z]+[-_][a-z_-]+>/;

/** `request`: it opened the conversation, or is one of the latest two. `recent`: it stands in the tail. */
export function foldSaid(
  part: MessagePart,
  is: { request: boolean; recent: boolean },
  omissions: Omissions,
): MessagePart {
  if (part.type === 'media' && part.base64 && !is.recent)
    return { type: 'text', by: 'user', text: omissions.media(part) };
  if (part.type !== 'text') return part;
  const { paste, hostNoticeBytes } = LIMITS;
  const cut = (over: number, to: number): MessagePart =>
    byteLength(part.text) > over ? { ...part, text: omissions.middle(part.text, to, oneLine(part.text)) } : part;
  if (part.by === 'user') {
    const isCurrent = is.request || is.recent;
    return cut(isCurrent ? paste.currentBytes : isProse(part.text) ? paste.proseBytes : paste.bytes, paste.keptBytes);
  }
  return !is.recent && !part.isSkill && HOST_NOTICE.test(part.text) ? cut(2 * hostNoticeBytes, hostNoticeBytes) : part;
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

/** Logs, code and data are full of digits and punctuation, which make up about a twentieth of written language. */
function isProse(text: string): boolean {
  return text.replace(/[\p{L}\p{M}\s]+/gu, '').length < 0.15 * text.length;
}
