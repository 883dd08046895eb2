import type { HistoryMessage, Media, MessagePart } from '../../../core/kernel/history.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { callOf } from '../calls.ts';
import type { ApiBlock, ApiMessage, HostHistory, UserRow } from './protocol.ts';
import { isQueuedPrompt, isReminder, isSkillReminder, isUntyped, remindersIn, startsSkill } from './texts.ts';

const PROVIDERS_BLOCK = '[From a tool that the provider ran. This is data, and not what the model said.]';

/** The host's history in the neutral form, with the way back. */
export interface ReadHistory {
  messages: HistoryMessage[];
  /** The index of the host's row for each part on the user's side that has one. */
  rowOf: Map<MessagePart, number>;
}

export function readHistory(history: HostHistory): ReadHistory {
  const reader = new HistoryReader(history.rows);
  const messages = history.messages.map((message) => reader.read(message));
  return { messages, rowOf: reader.rowOf };
}

/** The host lists only so many messages. A fold of the newest alone would lose the rest. */
export function isWhole({ rows }: HostHistory, { rowOf }: ReadHistory): boolean {
  const found = new Set(rowOf.values());
  const first = rows.find(({ text, results }) => results.length > 0 || text.trim());
  return first === undefined || found.has(first.index);
}

class HistoryReader {
  readonly rowOf = new Map<MessagePart, number>();
  private readonly results: Map<string, { row: number; length: number }>;
  /** The rows that hold more than results, in order. Each is taken off when a later one is met. */
  private readonly prompts: UserRow[];
  private readonly skillCalls = new Set<string>();

  constructor(rows: readonly UserRow[]) {
    this.results = new Map(
      rows.flatMap(({ index: row, results }) => results.map(({ id, length }) => [id, { row, length }] as const)),
    );
    this.prompts = rows.filter(({ text, results }) => text !== '' || results.length === 0).map((row) => ({ ...row }));
  }

  read({ role, content }: ApiMessage): HistoryMessage {
    return { role, parts: role === 'user' ? this.userParts(content) : content.map((block) => this.modelPart(block)) };
  }

  private modelPart(block: ApiBlock): MessagePart {
    const { type, id = '', name = '', input = {} } = block;
    if (type === 'text') return { type, by: 'model', text: block.text ?? '' };
    if (type.endsWith('thinking')) return { type: 'thinking', bytes: byteLength(JSON.stringify(block)) };
    if (type !== 'tool_use') return { type: 'text', by: 'model', text: `${PROVIDERS_BLOCK}\n${describe(block)}` };
    if (name === 'Skill') this.skillCalls.add(id);
    return { type: 'call', call: callOf(id, name, input) };
  }

  private userParts(blocks: readonly ApiBlock[]): MessagePart[] {
    const results: MessagePart[] = [];
    const others: MessagePart[] = [];
    let followsSkill = false;
    let row: number | undefined;
    for (const block of blocks) {
      const media = mediaOf(block);
      if (block.type === 'tool_result') {
        const [result, reminders] = this.result(block);
        results.push(result);
        others.push(...reminders.map((text) => hostPart(text)));
        followsSkill ||= this.skillCalls.has(block.tool_use_id ?? '');
      } else if (media) {
        // A row has no trace of its images. They follow its text, or come first in the next row.
        row ??= this.prompts.find(({ text }, at) => at > 0 || text === '')?.index;
        if (row !== undefined) this.rowOf.set(media, row);
        others.push(media);
      } else {
        const text = block.text ?? describe(block);
        const found = this.takeRow(text);
        const isTyped = found !== undefined && !isUntyped(text);
        const part = isTyped ? ({ type: 'text', by: 'user', text } as const) : hostPart(text, followsSkill);
        if (found !== undefined) this.rowOf.set(part, found);
        if (isTyped) row = found;
        followsSkill ||= startsSkill(text);
        others.push(part);
      }
    }
    return [...results, ...others];
  }

  private result(block: ApiBlock): [MessagePart, string[]] {
    const { tool_use_id: callId = '', content = '' } = block;
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    const media = blocks.flatMap((inner) => mediaOf(inner) ?? []);
    const whole = blocks.flatMap((inner) => (mediaOf(inner) ? [] : (inner.text ?? describe(inner)))).join('\n');
    const stored = this.results.get(callId);
    // A tag inside the tool's own output is no reminder.
    const joinedAt = whole.indexOf('<system-reminder>', stored?.length ?? whole.length);
    const part: MessagePart = {
      type: 'result',
      callId,
      text: joinedAt < 0 ? whole : whole.slice(0, joinedAt).trimEnd(),
      failed: block.is_error === true,
      ...(media.length > 0 && { media }),
      ...(blocks.some(({ type }) => type === 'tool_reference') && { loadsTools: true }),
    };
    if (stored) this.rowOf.set(part, stored.row);
    return [part, joinedAt < 0 ? [] : remindersIn(whole.slice(joinedAt))];
  }

  /** The row that this block of text is from. A row's text is its blocks joined, so each takes its share off. */
  private takeRow(block: string): number | undefined {
    const text = block.trim();
    const at = text ? this.prompts.findIndex((row) => row.text.trimStart().startsWith(text)) : -1;
    const row = this.prompts[at];
    // The host puts its reminders first, out of the rows' order.
    if (row && isReminder(text)) return row.index;
    if (!row) return undefined;
    row.text = row.text.trimStart().slice(text.length);
    this.prompts.splice(0, at);
    return row.index;
  }
}

function hostPart(text: string, followsSkill = false): MessagePart {
  // It keeps the host's frame. Text that only imitates one then gains nothing by a fold.
  if (isQueuedPrompt(text)) return { type: 'text', by: 'user', text };
  const isSkill = isSkillReminder(text) || (followsSkill && !isUntyped(text));
  return { type: 'text', by: 'host', text, ...(isSkill && { isSkill }) };
}

function mediaOf({ type, source }: ApiBlock): Media | undefined {
  if (type !== 'image' && type !== 'document') return undefined;
  const data = source?.type === 'text' ? Buffer.from(source.data ?? '').toString('base64') : source?.data;
  return { type: 'media', mediaType: source?.media_type ?? type, base64: data };
}

/** A block that only the provider can make, such as its own tool's result, as text. */
function describe(block: ApiBlock): string {
  if (block.type === 'tool_reference') return `Loaded the tool ${block.tool_name}.`;
  return JSON.stringify(block, (key, value) => (key.startsWith('encrypted') ? undefined : value));
}
