import type { History, ToolUse } from '../../../core/wires/history.ts';
import type { Edits } from '../../../core/wires/wire.ts';
import { type Cut, keyOf } from './cuts.ts';
import type { Standing } from './policy.ts';

export interface StoredCut extends Cut {
  /** What the model reads instead. Absent where it was only observed. */
  text?: string;
  archiveId?: string;
}

export interface StoredBatch {
  /**
   * The newest tool use when it was decided. It holds for every history that has this use, and for no other. So a
   * fork or a rewind gets the very prefix that was sent at that point.
   */
  since: string;
  settled: number;
  cuts: StoredCut[];
  /** Earlier cuts that are sent whole again from here on, by `keyOf`. */
  restored?: string[];
}

export interface InForce extends Standing {
  cuts: Map<string, StoredCut>;
  /** How many uses were settled before the latest batch. */
  settledBefore: number;
}

/** `filtered` are the replacements made at first sight. A stub takes the place of one, and gives it back if restored. */
export function inForce(
  { uses }: History,
  batches: readonly StoredBatch[],
  filtered: readonly StoredCut[] = [],
): InForce {
  const byId = new Map(uses.map((use) => [use.call.id, use]));
  const first = new Map(filtered.map((cut) => [keyOf(cut), cut]));
  const standing: InForce = { settled: 0, settledBefore: 0, cuts: new Map() };
  for (const { since, settled, cuts, restored = [] } of batches) {
    if (!byId.has(since)) continue;
    if (settled > standing.settled && settled <= uses.length) {
      Object.assign(standing, { settledBefore: standing.settled, settled });
    }
    for (const key of restored) standing.cuts.delete(key);
    if (restored.length > 0) Object.assign(standing, { settledBefore: 0, settled: 0 });
    for (const cut of cuts) {
      const use = byId.get(cut.id);
      // A host may trim its own history. What it sends now is then not what we archived.
      if (use && cut.bytes === (cut.part === 'input' ? use.inputBytes : use.resultBytes)) {
        standing.cuts.set(keyOf(cut), cut);
      }
    }
  }
  return { ...standing, cuts: new Map([...first, ...standing.cuts]) };
}

/** `moving` keeps the former anchor as well, for the request that reads the cache there and writes it at the new one. */
export function editsOf({ uses }: History, standing: InForce, moving: boolean): Edits {
  const { settled, settledBefore } = standing;
  const byId = new Map(uses.map((use) => [use.call.id, use]));
  const replace = [...standing.cuts.values()].flatMap(({ id, part, text }) =>
    text === undefined ? [] : { use: byId.get(id) as ToolUse, part, text },
  );
  const anchors = (moving ? [settledBefore, settled] : [settled]).flatMap((count) => uses[count - 1] ?? []);
  return { replace, anchors };
}
