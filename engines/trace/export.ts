import { Config } from '../../core/config/config.ts';
import type { PackContext } from '../../core/session/context.ts';
import type { Store } from '../../core/store/store.ts';
import type { TraceEntry, TraceTexts } from '../../core/store/trace-entry.ts';
import { codeOfPack } from '../../packs/registry.ts';
import { expectedOf } from './expected.ts';
import { type EventEntry, RECORD_FORMAT, type RunRecord } from './record.ts';
import { withoutSecrets } from './redact.ts';

export interface Exported {
  record: RunRecord;
  /** How many of the entries had no inputs to write. */
  withoutInputs: number;
  /** The kind of each likely secret that was taken out. */
  redacted: string[];
}

/** `chosen` is oldest first. With `isWholeSession`, it is every entry that the trace has of its session. */
export async function exportRecord(
  { home, store }: Pick<PackContext, 'home'> & { store: Store },
  chosen: readonly TraceEntry[],
  { version, isWholeSession }: { version: string; isWholeSession: boolean },
): Promise<Exported> {
  const record: RunRecord = { format: RECORD_FORMAT, version, files: {}, entries: [] };
  let withoutInputs = 0;
  let hasHistory = false;
  for (const entry of chosen) {
    const { id, at, type } = entry;
    const texts = type === 'cut' ? undefined : store.trace.textsOf(entry);
    if (texts?.policies) record.entries.push({ kind: 'turn', id, at, policies: texts.policies });
    if (!texts && type !== 'cut') withoutInputs++;
    if (type === 'turn') continue;
    const isNew = texts?.event?.type === 'session-start' && texts.event.source === 'startup';
    // A prompt starts a session's state afresh. A cut does too, but from outside dispatch, so a replay would miss it.
    hasHistory = isWholeSession && texts?.whole === true && (hasHistory || isNew || type === 'prompt');
    if (texts?.event) record.entries.push(eventEntry(entry, { ...texts, event: texts.event }, hasHistory));
  }

  const events = record.entries.filter((entry) => entry.kind === 'event');
  const situations = Map.groupBy(events, ({ event, packs, settings }) =>
    JSON.stringify([event.origin.project, packs, settings]),
  );
  for (const [first] of situations.values()) {
    const { event, packs, settings } = first as EventEntry;
    const context = {
      home,
      project: event.origin.project,
      config: Config.of(settings, 'the trace'),
      store: () => store,
    };
    for (const name of packs) Object.assign(record.files, await (await codeOfPack(name))?.files?.(context));
  }
  const { record: clean, found } = await withoutSecrets(record, home);
  return { record: clean, withoutInputs, redacted: found };
}

function eventEntry(
  entry: TraceEntry,
  texts: TraceTexts & Required<Pick<TraceTexts, 'event'>>,
  hasHistory: boolean,
): EventEntry {
  const { event, packs = [], without = [], settings = {} } = texts;
  const faults = entry.steps.flatMap(({ pack, feature, action, reason }) =>
    action === 'error' ? [[`${pack}/${feature}`, { action, reason }]] : [],
  );
  const answers = { ...Object.fromEntries(faults), ...texts.answers };
  const expected = expectedOf({ ...entry, ...texts, answers: undefined });
  return { kind: 'event', id: entry.id, at: entry.at, event, packs, without, settings, hasHistory, answers, expected };
}
