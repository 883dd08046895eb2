import type { Origin, ToolCall, ToolResultEvent } from './events.ts';
import { withNotice } from './notice.ts';
import { byteLength } from './text.ts';

const SAMPLE_ID = '0'.repeat(10);

/** Stores the original and returns its id. Throwing keeps the result whole. */
export type ArchivePort = (text: string, owner: { pack: string; origin: Origin; call: ToolCall }) => string;

/** A tool result on its way to the model. Nothing is left out of it before the original is archived. */
export class Delivery {
  readonly originalBytes: number;
  /** Why it cannot be replaced. */
  readonly obstacle: string | undefined;
  /** The event as the next feature sees it. */
  current: ToolResultEvent;
  replacement: string | undefined;
  /** How much the model would read as things stand. */
  bytes: number;
  private readonly original: ToolResultEvent;
  private readonly archive: ArchivePort;
  private omitted: string[] = [];

  constructor(event: ToolResultEvent, archive: ArchivePort) {
    this.original = event;
    this.current = event;
    this.archive = archive;
    this.originalBytes = byteLength(event.result.text);
    this.bytes = event.result.hostBytes ?? this.originalBytes;
    this.obstacle = event.unreachable ?? (event.result.text.isWellFormed() ? undefined : 'not valid Unicode');
  }

  /** Whether the host would deliver this change uncut. */
  fits(change: { text: string; omitted: string }): boolean {
    if (!this.original.room) return true;
    const { bytes, lines = Infinity, lineLength = Infinity } = this.original.room;
    const text = withNotice(change.text, [...this.omitted, change.omitted].join(', '), SAMPLE_ID);
    if (byteLength(text) > bytes) return false;
    const all = text.split('\n');
    return all.length <= lines && all.every((line) => line.length <= lineLength);
  }

  /** Returns the original's id, or `undefined` if the text would not shrink by more than its notice. */
  replace(pack: string, change: { text: string; omitted: string }): string | undefined {
    const omitted = [...this.omitted, change.omitted];
    const render = (id: string): string => withNotice(change.text, omitted.join(', '), id);
    const size = byteLength(render(SAMPLE_ID));
    // The first replacement need only be shorter than the original. If the host would have cut that shorter still,
    // our excerpt is kept for its content, and the measurement shows a negative saving.
    const limit = this.replacement === undefined ? this.originalBytes : this.bytes;
    if (size + (size - byteLength(change.text)) > limit) return undefined;
    const { origin, call, result } = this.original;
    const archiveId = this.archive(result.text, { pack, origin, call });
    this.replacement = render(archiveId);
    this.omitted = omitted;
    this.bytes = byteLength(this.replacement);
    this.current = { ...this.original, result: { ...result, text: change.text } };
    return archiveId;
  }
}
