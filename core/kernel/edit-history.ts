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
export type HistoryChange = Omit<Measurement, 'pack' | 'feature' | 'micros'> & { call?: ToolCall; text?: string };

/** Everything that an edit needs from outside. Replay passes ports that touch no disk. */
export interface HistoryPorts extends ArchiveReader {
  /** Monotonic milliseconds. Without it there is no deadline. */
  elapsed?(): number;
  /** The user's switches. If it throws, every call is excluded. Without it, none is. */
  exclusions?(origin: Origin): Exclusions;
  /** Stores all of them under their ids, or throws. */
  archive(entries: readonly ArchiveEntry[], owner: { pack: string; origin: Origin }): void;
  record?(event: HistoryEvent, changes: readonly (HistoryChange & Measurement)[]): void;
}

export interface HistoryOutcome {
  /** The policy's reason, or why its decision was not applied. */
  reason: string;
  /** In the order of the decision's stubs. */
  stubs: readonly { text: string; bytesAfter: number; archiveId: string }[];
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
  const record = (changes: readonly HistoryChange[]): void => {
    const micros = Math.round(((elapsed() - started) * 1000) / changes.length);
    const rows = changes.map((change) => ({ ...change, pack: policy.pack, feature: policy.name, micros }));
    try {
      if (rows.length > 0) ports.record?.(event, rows);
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

type PreparedEdit = Pick<HistoryOutcome, 'stubs'> & { entries: ArchiveEntry[]; changes: HistoryChange[] };

/** Checks a decision, and works out what to archive and to record. */
function prepare(event: HistoryEvent, decision: HistoryDecision, archive: ArchiveReader): PreparedEdit {
  const { history, original } = event;
  const { stubs = [], renew = [], omissions = [], messages } = decision;
  const excluded = new Set(history.uses.filter((use) => use.excluded).map(({ call }) => call.id));
  const isAllowed = ({ calls }: Omission): boolean => !calls.some((id) => excluded.has(id));
  const entries: ArchiveEntry[] = [
    ...renew.filter(isAllowed).map((omission) => ({ ...omission, id: archive.idOf(omission.content), isOwed: true })),
    ...omissions.map((omission) => ({ ...omission, id: archive.idOf(omission.content) })),
  ];
  const written = stubs.map(({ use, part, reason, omitted, bytes }) => {
    const [{ call }, content] = [use, original(use, part)];
    const archiveId = archive.idOf(content);
    entries.push({ content, id: archiveId, subject: call.subject, calls: [call.id] });
    const text = withNotice('', omitted(content), archiveId);
    const sizes = { bytesBefore: use[`${part}Bytes`], bytesAfter: bytes ?? byteLength(text) };
    return { action: 'replace' as const, reason, ...sizes, archiveId, call, text };
  });
  if (!entries.every(isAllowed)) throw new Error('the edit archives an excluded call');
  if (!event.messages) return { entries, changes: written, stubs: written };

  const archived = new Set(entries.flatMap(({ calls }) => calls));
  if (messages) assertSound(event.messages, messages, { excluded, archived });
  const sizes = { bytesBefore: history.bytes, bytesAfter: (messages ? historyOf(messages).history : history).bytes };
  const whole = { reason: decision.reason, ...sizes, archiveId: entries.at(-1)?.id, text: decision.note };
  return { entries, changes: [...written, { action: messages ? 'replace' : 'continue', ...whole }], stubs: written };
}
