import { DEADLINE_MS } from './dispatch.ts';
import type { Origin, ToolCall } from './events.ts';
import { type Exclusions, excluding } from './exclusions.ts';
import type { HistoryMessage } from './history.ts';
import type { ArchiveReader, HistoryDecision, HistoryEvent, HistoryPolicy, Omission } from './history-policy.ts';
import { assertSound, historyOf } from './messages.ts';
import { withNotice } from './notice.ts';
import type { Measurement } from './step.ts';
import { byteLength } from './text.ts';

/** `isOwed`: a conversation points at it already. */
export type ArchiveEntry = Omission & { id: string; isOwed?: boolean };

/** One change: a stub with its call and its text, or a whole new history. */
export interface HistoryChange {
  row: Measurement;
  call?: ToolCall;
  text?: string;
}

/** Everything that an edit needs from outside. Replay passes ports that touch no disk. */
export interface HistoryPorts extends ArchiveReader {
  /** Monotonic milliseconds. Without it there is no deadline. */
  elapsed?(): number;
  /** The user's switches. If it throws, every call is excluded. Without it, none is. */
  exclusions?(origin: Origin): Exclusions;
  /** Stores all of them under their ids, or throws. */
  archive(entries: readonly ArchiveEntry[], owner: { pack: string; origin: Origin }): void;
  record?(event: HistoryEvent, changes: readonly HistoryChange[]): void;
}

export interface HistoryOutcome {
  /** The policy's reason, or why its decision was not applied. */
  reason: string;
  /** In the order of the decision's stubs. */
  stubs: readonly { text: string; bytes: number; archiveId: string }[];
  /** The history to go on with. Absent when the host is to keep its own. */
  messages?: readonly HistoryMessage[];
  note?: string;
  /** The fault for which nothing was changed. */
  error?: unknown;
}

/** Asks a policy about a history, and archives all that leaves it. It never throws: on any fault nothing is changed. */
export function editHistory<Event extends HistoryEvent>(
  event: Event,
  policy: HistoryPolicy<Event>,
  ports: HistoryPorts,
): HistoryOutcome {
  const { elapsed = () => 0 } = ports;
  const started = elapsed();
  const { bytes } = event.history;
  const record = (changes: readonly Change[]): void => {
    const shared = {
      pack: policy.pack,
      feature: policy.name,
      micros: Math.round(((elapsed() - started) * 1000) / changes.length),
    };
    try {
      if (changes.length > 0)
        ports.record?.(
          event,
          changes.map(({ call, text, ...row }) => ({ call, text, row: { ...shared, ...row } })),
        );
    } catch {
      // A lost row understates the saving. It is no reason to take the edit back.
    }
  };
  try {
    const off = whyNoFold(event, ports);
    if (off) return { reason: off, stubs: [] };
    markExcluded(event, ports);
    const decision = policy.decide(event, ports);
    if (!decision) return { reason: '', stubs: [] };
    const { entries, changes, stubs } = prepare(event, decision, ports);
    // The host may have gone on without us by now.
    if (elapsed() - started > DEADLINE_MS.lifecycle) throw new Error('deadline passed');
    if (entries.length > 0 || decision.messages) ports.archive(entries, { pack: policy.pack, origin: event.origin });
    record(changes);
    return { reason: decision.reason, stubs, messages: decision.messages, note: decision.note };
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    record([{ action: 'error', reason, bytesBefore: bytes, bytesAfter: bytes }]);
    return { reason, stubs: [], error };
  }
}

/** Marks the uses that the user's switches cover, unless that is known. A caller may need it before the edit. */
export function markExcluded({ origin, history, original }: HistoryEvent, { exclusions }: HistoryPorts): void {
  if (!exclusions) return;
  const excludes = excluding(() => exclusions(origin));
  for (const use of history.uses) {
    use.excluded ??= excludes(use.call, use.call.kind === 'shell' ? original(use, 'input') : '') !== undefined;
  }
}

/** A fold archives more than calls, so a switch that covers the whole session stops it. This fails closed. */
function whyNoFold({ origin, messages }: HistoryEvent, ports: HistoryPorts): string | undefined {
  try {
    return messages && ports.exclusions?.(origin).all;
  } catch {
    return 'the exclusions cannot be read';
  }
}

type Change = Omit<Measurement, 'pack' | 'feature' | 'micros'> & Omit<HistoryChange, 'row'>;

/** Checks a decision, and works out what to archive and to record. */
function prepare(
  event: HistoryEvent,
  decision: HistoryDecision,
  archive: ArchiveReader,
): { entries: ArchiveEntry[]; changes: Change[]; stubs: HistoryOutcome['stubs'] } {
  const { history, original } = event;
  const excluded = new Set(history.uses.filter((use) => use.excluded).map(({ call }) => call.id));
  const isAllowed = ({ calls }: Omission): boolean => !calls.some((id) => excluded.has(id));
  const entryOf = (omission: Omission): ArchiveEntry => ({ ...omission, id: archive.idOf(omission.content) });
  const entries: ArchiveEntry[] = (decision.renew ?? [])
    .filter(isAllowed)
    .map((owed) => ({ ...entryOf(owed), isOwed: true }));
  const changes: Change[] = [];
  const stubs = (decision.stubs ?? []).map((stub) => {
    const { use, part, reason } = stub;
    const content = original(use, part);
    const entry = entryOf({ content, subject: use.call.subject, calls: [use.call.id] });
    const text = withNotice('', stub.omitted(content), entry.id);
    const bytes = stub.bytes ?? byteLength(text);
    const bytesBefore = part === 'input' ? use.inputBytes : use.resultBytes;
    entries.push(entry);
    changes.push({
      action: 'replace',
      reason,
      bytesBefore,
      bytesAfter: bytes,
      archiveId: entry.id,
      call: use.call,
      text,
    });
    return { text, bytes, archiveId: entry.id };
  });
  entries.push(...(decision.omissions ?? []).map(entryOf));
  if (!entries.every(isAllowed)) throw new Error('the edit archives an excluded call');

  if (event.messages) {
    const { reason, messages } = decision;
    if (messages) assertSound(event.messages, messages, excluded);
    const sizes = { bytesBefore: history.bytes, bytesAfter: (messages ? historyOf(messages).history : history).bytes };
    changes.push({
      action: messages ? 'replace' : 'continue',
      reason,
      ...sizes,
      archiveId: entries.at(-1)?.id,
      text: decision.note,
    });
  }
  return { entries, changes, stubs };
}
