import type { Media } from '../../../core/kernel/history.ts';
import type { ArchiveReader, Omission } from '../../../core/kernel/history-policy.ts';
import { textOfPart } from '../../../core/kernel/messages.ts';
import { withNotice } from '../../../core/kernel/notice.ts';
import { byteLength, counted, headOf } from '../../../core/kernel/text.ts';
import type { Exchange } from './rounds.ts';

/** A shorter input or result stands in its stretch, and has no id of its own. */
const INLINE_LENGTH = 400;
/** In a stretch, output with such a line would pass for the words of the user or the model. */
const HEADING = /^\s*\[(?:user|model|host|call|result)\b/im;
/** Room for the notice in a text that is cut. */
const NOTICE_BYTES = 120;

/** Gathers what leaves a history, for the kernel to archive. Each method returns what stands in its place. */
export class Omissions {
  private readonly archive: ArchiveReader;
  private readonly byId = new Map<string, Omission>();

  constructor(archive: ArchiveReader) {
    this.archive = archive;
  }

  get all(): Omission[] {
    return [...this.byId.values()];
  }

  /** Returns the id. */
  add(content: Omission['content'], subject: string, calls: readonly string[] = []): string {
    const id = this.archive.idOf(content);
    this.byId.set(id, { content, subject, calls: [...(this.byId.get(id)?.calls ?? []), ...calls] });
    return id;
  }

  /** Keeps both ends of a text, in at most `bytes`: a command's verdict and a paste's question are often at the end. */
  middle(text: string, bytes: number, subject: string, calls?: readonly string[]): string {
    const each = Math.floor(((bytes - NOTICE_BYTES) / 2) * (text.length / byteLength(text)));
    const head = headOf(text, each);
    const end = text.slice(headOf(text, text.length - each).length);
    const omitted = `${counted(text.length - head.length - end.length, 'character')} here`;
    return `${withNotice(head, omitted, this.add(text, subject, calls))}\n${end}`;
  }

  media({ mediaType, base64 = '' }: Media, calls?: readonly string[]): string {
    const id = this.add(Buffer.from(base64, 'base64'), mediaType, calls);
    return withNotice('', `${mediaType.startsWith('image/') ? 'an image' : 'a document'} (${mediaType})`, id);
  }

  /** A text as it stands in a stretch: itself, or a notice with its id. */
  entry(text: string, subject: string, calls?: readonly string[]): { shown: string; id?: string } {
    if (text.length <= INLINE_LENGTH && !HEADING.test(text)) return { shown: text };
    const id = this.add(text, subject, calls);
    return { shown: withNotice('', counted(byteLength(text), 'byte'), id), id };
  }

  /** A call and its result as they stand in a stretch, and the result's id if it has one. */
  exchange({ call, result }: Exchange): { text: string; resultId?: string } {
    // Only a plain result goes by the bare command or path, since `expand` gives that one for the name.
    const subject = call.kind === 'edit' ? `${call.subject} (edit)` : call.subject;
    const input = this.entry(textOfPart({ type: 'call', call }), `${call.subject} (input)`, [call.id]);
    const output = this.entry(result?.text ?? '', subject, [call.id]);
    const lines = [
      `${callHeading(call.id)}${call.name}${input.id ? ` ${oneLine(call.subject)}` : ''}]`,
      input.shown,
      result ? `[result${result.failed ? ', failed' : ''}]` : '[no result]',
      output.shown,
      ...(result?.media ?? []).map((media) => this.media(media, [call.id])),
    ];
    return { text: lines.join('\n'), resultId: output.id };
  }
}

/** How a stretch starts each of its calls. */
export function callHeading(id: string): string {
  return `[call ${id}: `;
}

export function oneLine(text: string, length = 100): string {
  const line = headOf(text.trimStart(), 2 * length).replace(/\s+/g, ' ');
  return line.length > length ? `${headOf(line, length)}…` : line.trimEnd();
}
