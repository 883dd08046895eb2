import type { Measurement } from '../../../core/kernel/dispatch.ts';
import type { Origin } from '../../../core/kernel/events.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import type { Store } from '../../../core/store/store.ts';
import type { ToolUse } from '../../../core/wires/history.ts';
import type { Part, Prompt } from '../../../core/wires/wire.ts';
import { PACK } from '../name.ts';
import type { Candidate } from './cuts.ts';
import type { InForce, StoredCut } from './standing.ts';
import { stubOf } from './stub.ts';

const FEATURE = 'archive';
export const RENEW_AFTER_MS = 6 * 3_600_000;

function put(store: Store, { project }: Origin, use: ToolUse, original: string, isOwed = false): string {
  return store.archive.put(Buffer.from(original), { pack: PACK, project, subject: use.call.subject, isOwed });
}

/**
 * Archives what a batch leaves out, all of it or none, and returns the cuts as they are to be stored. They are measured
 * as unreached, until `creditCuts` is told that the provider has applied them.
 */
export function archiveCuts(store: Store, origin: Origin, prompt: Prompt, cuts: readonly Candidate[]): StoredCut[] {
  const archiveOne = (cut: Candidate): StoredCut => {
    const { use, overdue: _overdue, ...stored } = cut;
    const original = prompt.original(use, cut.part);
    const archiveId = put(store, origin, use, original);
    const text = stubOf(cut, original, archiveId);
    const left = cut.part === 'input' ? cut.left : byteLength(text);
    const row: Measurement = {
      pack: PACK,
      feature: FEATURE,
      action: 'replace',
      reason: `${cut.reason} ${use.call.kind === 'edit' ? `edit ${cut.part}` : cut.part}`,
      bytesBefore: cut.bytes,
      bytesAfter: left,
      archiveId,
      micros: 0,
    };
    const { call, failed } = use;
    const event = { type: 'tool-result', origin, call, result: { text: '', failed } } as const;
    store.measurements.recordDecisions(event, [{ ...row, action: 'unreached', bytesAfter: cut.bytes }]);
    const entry = { ...origin, callId: call.id, tool: call.name, steps: [row], reservations: [] };
    store.trace.add({ ...entry, type: 'cut' }, { event, replacement: text });
    return { ...stored, left, text, archiveId };
  };
  // Other packs must not go on pointing at results that are about to leave the context.
  store.sessionState.clear(origin);
  return store.db.transaction(() => cuts.map(archiveOne)).immediate();
}

/** A conversation can outlive its originals in the archive, but its client still sends them. */
export function renewOriginals(store: Store, origin: Origin, prompt: Prompt, { cuts }: InForce): void {
  const byId = new Map(prompt.history.uses.map((use) => [use.call.id, use]));
  const renew = (use: ToolUse, part: Part): string => put(store, origin, use, prompt.original(use, part), true);
  store.db
    .transaction(() => {
      for (const { id, part } of cuts.values()) if (!byId.get(id)?.excluded) renew(byId.get(id) as ToolUse, part);
    })
    .immediate();
}

export function creditCuts({ db }: Store, cuts: readonly StoredCut[]): void {
  // A cut that was turned down and made again has two rows, and counts once.
  const credit = db.prepare(`
    UPDATE decisions SET action = 'replace', bytes_after = @left WHERE action = 'unreached' AND rowid = (
      SELECT max(rowid) FROM decisions WHERE archive_id = @archiveId AND call_id = @id AND feature = @feature
    )`);
  db.transaction(() => {
    for (const { id, left, archiveId } of cuts) if (archiveId) credit.run({ id, left, archiveId, feature: FEATURE });
  }).immediate();
}

/** Takes back what the filters measured at first sight, since the model got those results whole after all. */
export function discreditFiltered({ db }: Store, { session }: Origin, cuts: readonly StoredCut[]): void {
  db.prepare(`
    UPDATE decisions SET action = 'unreached', bytes_after = bytes_before
    WHERE action = 'replace' AND session = ? AND call_id IN (SELECT value FROM json_each(?))`).run(
    session,
    JSON.stringify(cuts.map(({ id }) => id)),
  );
}
