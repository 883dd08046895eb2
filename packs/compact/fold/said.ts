// What the user and the host said stays. Only pastes, images and the host's long notices go to the archive.
import type { MessagePart } from '../../../core/kernel/history.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { LIMITS } from './limits.ts';
import { type Omissions, oneLine } from './omissions.ts';

/** Hosts wrap their reminders and reports in a tag. A skill or a summary has none, and a command's tags hold the user's words. */
const HOST_NOTICE = /^\s*<(?!command-)[a-z]+[-_][a-z_-]+>/;

/** `request`: it opened the conversation, or is one of the latest two. `recent`: it stands in the tail. */
export function foldSaid(
  part: MessagePart,
  is: { request: boolean; recent: boolean },
  omissions: Omissions,
): MessagePart {
  if (part.type === 'media' && !is.recent) return { type: 'text', by: 'host', text: omissions.media(part) };
  if (part.type !== 'text') return part;
  const { paste, hostNoticeBytes } = LIMITS;
  const cut = (over: number, to: number): MessagePart =>
    byteLength(part.text) > over ? { ...part, text: omissions.middle(part.text, to, oneLine(part.text)) } : part;
  if (part.by === 'user') {
    const isCurrent = is.request || is.recent;
    return cut(isCurrent ? paste.currentBytes : isProse(part.text) ? paste.proseBytes : paste.bytes, paste.keptBytes);
  }
  return !is.recent && HOST_NOTICE.test(part.text) ? cut(2 * hostNoticeBytes, hostNoticeBytes) : part;
}

/** Logs, code and data are full of digits and punctuation, which make up about a twentieth of written language. */
function isProse(text: string): boolean {
  return text.replace(/[\p{L}\p{M}\s]+/gu, '').length < 0.15 * text.length;
}
