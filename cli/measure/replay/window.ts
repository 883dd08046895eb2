import type { HistoryEdit, HistoryPart } from '../../../core/packs/replay.ts';
import type { Part } from '../context/conversation.ts';

/** What features did to a part as it arrived. */
export interface Change {
  /** Negative where the model reads less. */
  bytes: number;
  /** The size of the original, if something was left out that could be fetched back. */
  originalBytes?: number;
}

interface Entry {
  part: Part;
  tokens: number;
  /** Tokens of its original, once something has been left out of it. */
  omitted: number;
  /** The policy's view of a tool's input or result. */
  view?: HistoryPart;
}

/** One conversation's context as it would have been, request by request. */
export class Window {
  /** The turn at which a policy cleared each part. */
  readonly clearedAt = new Map<Part, number>();
  /** What was left out at this turn. */
  fresh = { omissions: 0, tokens: 0 };
  private entries: Entry[] = [];
  private turn = 0;

  advance(turn: number): void {
    this.turn = turn;
    this.fresh = { omissions: 0, tokens: 0 };
    this.entries = this.entries.filter(({ part }) => part.until > turn);
  }

  add(part: Part, change: Change | undefined, bytesPerToken: number, task: number): void {
    const { bytes = 0, originalBytes } = change ?? {};
    const tokens = Math.max(
      0,
      part.tokens + (bytes < 0 ? (bytes * part.tokens) / (part.bytes || 1) : bytes / bytesPerToken),
    );
    const entry: Entry = { part, tokens, omitted: 0 };
    const { kind, call, failed = false } = part;
    if (call && (kind === 'input' || kind === 'result'))
      entry.view = { kind, call, failed, tokens, position: 0, age: 0, task, cleared: false };
    if (originalBytes !== undefined) this.omit(entry, originalBytes / bytesPerToken);
    this.entries.push(entry);
  }

  /** How many more tokens than were billed stand before `position` of the real context. */
  growthBefore(position = Number.POSITIVE_INFINITY): number {
    let growth = 0;
    for (const { part, tokens } of this.entries) {
      if (part.position >= position) break;
      const within = part.tokens === 0 ? 1 : Math.min(1, (position - part.position) / part.tokens);
      growth += (tokens - part.tokens) * within;
    }
    return growth;
  }

  /** The size of every original whose part is still in the context. */
  get omitted(): number {
    return this.entries.reduce((sum, { omitted }) => sum + omitted, 0);
  }

  views(standing: number): HistoryPart[] {
    const views: HistoryPart[] = [];
    let growth = standing;
    for (const { part, tokens, view } of this.entries) {
      if (view) views.push(Object.assign(view, { position: part.position + growth, age: this.turn - part.from }));
      growth += tokens - part.tokens;
    }
    return views;
  }

  /** Returns the place in the real context of the first part that changed. */
  clear({ clear, markedAt }: HistoryEdit, bytesPerToken: number): number {
    const stubs = new Map(clear.map(({ part, stubBytes }) => [part, stubBytes / bytesPerToken]));
    let first = Number.POSITIVE_INFINITY;
    for (const entry of this.entries) {
      const { view, part } = entry;
      if (view && view === markedAt) first = Math.min(first, part.position);
      const stub = view && !view.cleared ? stubs.get(view) : undefined;
      if (!view || stub === undefined) continue;
      if (entry.omitted === 0) this.omit(entry, entry.tokens);
      entry.tokens = stub;
      Object.assign(view, { tokens: stub, cleared: true });
      this.clearedAt.set(part, this.turn);
      first = Math.min(first, part.position);
    }
    return first;
  }

  private omit(entry: Entry, tokens: number): void {
    entry.omitted = tokens;
    this.fresh.omissions += 1;
    this.fresh.tokens += tokens;
  }
}
