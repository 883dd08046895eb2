import { hash } from 'node:crypto';
import { byteLength } from '../../../core/kernel/text.ts';
import type { ToolUse } from '../../../core/wires/history.ts';
import type { Prompt } from '../../../core/wires/wire.ts';
import { FIRST_SIGHT } from '../archive/cuts.ts';
import { RENEW_AFTER_MS } from '../archive/originals.ts';
import type { StoredCut } from '../archive/standing.ts';
import type { Records } from '../records/records.ts';
import type { Sighting } from '../records/sightings.ts';

const REMEMBERED_CALLS = 20_000;

/** What a request's results were sent as before. */
export interface Recalled {
  filtered: StoredCut[];
  /** The results that no model has read yet. */
  fresh: ToolUse[];
}

/**
 * Each result goes to the model as it did the first time, because a change would void the reasoning that follows it.
 * A result is known by its call alone, so this holds in forks, resumed sessions and what a compaction keeps. The
 * latest are in memory too, for when the database fails.
 */
export class SentResults {
  private readonly records: () => Records;
  /** By call id, and then by digest. */
  private readonly known = new Map<string, Map<string, Sighting>>();
  private readonly renewedAt = new WeakMap<Map<string, Sighting>, number>();
  private unsaved: Sighting[] = [];

  constructor(records: () => Records) {
    this.records = records;
  }

  /** Reads from the database what is not in memory. If that fails, `recall` goes by the memory alone. */
  load({ history }: Prompt): void {
    for (const id of this.known.keys().take(Math.max(0, this.known.size - REMEMBERED_CALLS))) this.known.delete(id);
    const missing = history.uses.map(({ call }) => call.id).filter((id) => !this.known.has(id));
    if (missing.length > 0) for (const sighting of this.records().sightings.of(missing)) this.remember(sighting);
  }

  recall(prompt: Prompt): Recalled {
    const { uses, turns } = prompt.history;
    // The model has answered to a result that never passed here, so it was last sent all before that unedited.
    const lastDirect = uses.findLastIndex(({ call, turn }) => turn < turns && !this.known.has(call.id));
    const filtered = uses.slice(lastDirect + 1).flatMap((use) => {
      const namesakes = [...(this.known.get(use.call.id)?.values() ?? [])];
      const text = namesakes.some(({ replacement }) => replacement !== null) && this.find(prompt, use)?.replacement;
      return text ? [filteredCut(use, text)] : [];
    });
    return { filtered, fresh: uses.filter((use) => use.turn === turns && !this.find(prompt, use)) };
  }

  /** Throws if it cannot be stored. The replacement must then not be sent, since a restart would withdraw it. */
  noteFiltered(prompt: Prompt, use: ToolUse, replacement: string): void {
    const sighting = { callId: use.call.id, digest: digestOf(prompt, use), replacement };
    this.records().sightings.save(sighting);
    this.remember(sighting);
  }

  /** What cannot be stored now is stored with the next. */
  noteWhole(prompt: Prompt, uses: readonly ToolUse[]): void {
    for (const use of uses) {
      const sighting = { callId: use.call.id, digest: digestOf(prompt, use), replacement: null };
      this.remember(sighting);
      this.unsaved.push(sighting);
    }
    if (this.unsaved.length === 0) return;
    this.unsaved = this.unsaved.slice(-REMEMBERED_CALLS);
    const records = this.records();
    records.atOnce(() => {
      for (const sighting of this.unsaved) records.sightings.save(sighting);
    });
    this.unsaved = [];
  }

  /** True once every few hours for each call, and once after each start. */
  isDueForRenewal(callId: string, now: number): boolean {
    const namesakes = this.known.get(callId);
    if (!namesakes || now - (this.renewedAt.get(namesakes) ?? 0) <= RENEW_AFTER_MS) return false;
    this.renewedAt.set(namesakes, now);
    return true;
  }

  /** The upstream would only take these results whole. */
  withdraw(callIds: readonly string[]): void {
    for (const sighting of callIds.flatMap((id) => [...(this.known.get(id)?.values() ?? [])])) {
      sighting.replacement = null;
      this.records().sightings.save(sighting);
    }
  }

  private find(prompt: Prompt, use: ToolUse): Sighting | undefined {
    return this.known.get(use.call.id)?.get(digestOf(prompt, use));
  }

  private remember(sighting: Sighting): void {
    const namesakes = this.known.get(sighting.callId) ?? new Map<string, Sighting>();
    this.known.set(sighting.callId, namesakes.set(sighting.digest, sighting));
  }
}

export function filteredCut({ call, resultBytes }: ToolUse, text: string): StoredCut {
  return { id: call.id, part: 'result', bytes: resultBytes, left: byteLength(text), reason: FIRST_SIGHT, text };
}

function digestOf(prompt: Prompt, use: ToolUse): string {
  return hash('sha256', `${use.call.subject}\0${prompt.original(use, 'result')}`, 'base64url').slice(0, 22);
}
