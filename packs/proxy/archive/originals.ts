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
const MAX_EXPAND_SHARE = 0.05;
/** Fewer expands than this are no evidence of anything. */
const MIN_EXPANDS = 3;
/** The provider clears tiny results too. Nobody asks for those back, so they would flatter the rate. */
const COUNTED_BYTES = 500;

function put(store: Store, { project }: Origin, use: ToolUse, original: string): string {
  return store.archive.put(Buffer.from(original), { pack: PACK, project, subject: use.call.subject });
}

/** Archives what a batch leaves out, all of it or none, and returns the cuts as they are to be stored. */
export function archiveCuts(store: Store, origin: Origin, prompt: Prompt, cuts: readonly Candidate[]): StoredCut[] {
  const archiveOne = (cut: Candidate): StoredCut => {
    const { use, overdue: _overdue, ...stored } = cut;
    const original = prompt.original(use, cut.part);
    const archiveId = put(store, origin, use, original);
    const text = prompt.bound ? undefined : stubOf(cut, original, archiveId);
    const left = text === undefined || cut.part === 'input' ? cut.left : byteLength(text);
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
    store.measurements.recordDecisions(event, [row]);
    const entry = { ...origin, callId: call.id, tool: call.name, steps: [row], reservations: [] };
    store.trace.add({ ...entry, type: 'cut' }, { event, replacement: text });
    return { ...stored, left, text };
  };
  // Other packs must not go on pointing at results that are about to leave the context.
  store.sessionState.clear(origin);
  return store.db.transaction(() => cuts.map(archiveOne)).immediate();
}

/** A conversation can outlive its originals in the archive, but its client still sends them. */
export function renewOriginals(store: Store, origin: Origin, prompt: Prompt, { cuts }: InForce): void {
  const byId = new Map(prompt.history.uses.map((use) => [use.call.id, use]));
  const renew = (use: ToolUse, part: Part): string => put(store, origin, use, prompt.original(use, part));
  store.db
    .transaction(() => {
      for (const { id, part } of cuts.values()) renew(byId.get(id) as ToolUse, part);
    })
    .immediate();
}

/** Says so if the agent has asked for too much of what was archived for this model. */
export function excessOfExpands(store: Store, model: string, since: number): string | undefined {
  const { archived, expanded } = store.db
    .prepare(`
      SELECT count(*) AS archived, count(*) FILTER (WHERE wanted) AS expanded FROM (
        SELECT max(bytes_before) AS bytes,
               EXISTS (SELECT 1 FROM expands e WHERE e.archive_id = d.archive_id AND via = 'tool' AND e.at >= @since) AS wanted
        FROM decisions d WHERE at >= @since AND pack = @pack AND feature = @feature AND model = @model
        GROUP BY archive_id
      ) WHERE wanted OR bytes >= @counted`)
    .get({ since, model, pack: PACK, feature: FEATURE, counted: COUNTED_BYTES }) as {
    archived: number;
    expanded: number;
  };
  if (expanded < MIN_EXPANDS || expanded <= archived * MAX_EXPAND_SHARE) return undefined;
  return `the agent expanded ${expanded} of ${archived} archived results, which is over ${MAX_EXPAND_SHARE * 100}%`;
}
