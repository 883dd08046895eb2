import { hash } from 'node:crypto';
import type { ToolUse } from '../../../core/kernel/history.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import type { Prompt } from '../../../core/wires/wire.ts';
import { RENEW_AFTER_MS } from '../archive/batches.ts';
import { type Cut, FIRST_SIGHT } from '../archive/cuts.ts';
import type { FirstSend } from '../records/first-sends.ts';
import type { Records } from '../records/records.ts';

const REMEMBERED_CALLS = 20_000;

/** What a request's results were sent as before. */
export interface Recalled {
  filtered: Cut[];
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
  private readonly known = new Map<string, Map<string, FirstSend>>();
  private readonly renewedAt = new WeakMap<Map<string, FirstSend>, number>();
  private unsaved: FirstSend[] = [];

  constructor(records: () => Records) {
    this.records = records;
  }

  /** Reads from the database what is not in memory. If that fails, `recall` goes by the memory alone. */
  load({ history }: Prompt): void {
    for (const id of this.known.keys().take(Math.max(0, this.known.size - REMEMBERED_CALLS))) this.known.delete(id);
    const missing = history.uses.map(({ call }) => call.id).filter((id) => !this.known.has(id));
    if (missing.length > 0) for (const send of this.records().firstSends.of(missing)) this.remember(send);
  }

  recall(prompt: Prompt): Recalled {
    const { uses, turns } = prompt.history;
    // The model has answered to a result that never passed here, so it was last sent all before that unedited.
    const lastDirect = uses.findLastIndex(({ call, turn }) => turn < turns && !this.known.has(call.id));
    const filtered = uses.slice(lastDirect + 1).flatMap((use) => {
      const sameId = [...(this.known.get(use.call.id)?.values() ?? [])];
      const text = sameId.some(({ replacement }) => replacement !== null) && this.find(prompt, use)?.replacement;
      return text ? [filteredCut(use, text)] : [];
    });
    return { filtered, fresh: uses.filter((use) => use.turn === turns && !this.find(prompt, use)) };
  }

  /** Throws if it cannot be stored. The replacement must then not be sent, since a restart would withdraw it. */
  noteFiltered(prompt: Prompt, use: ToolUse, replacement: string): void {
    const send = { callId: use.call.id, digest: digestOf(prompt, use), replacement };
    this.records().firstSends.save(send);
    this.remember(send);
  }

  /** What cannot be stored now is stored with the next. */
  noteWhole(prompt: Prompt, uses: readonly ToolUse[]): void {
    for (const use of uses) {
      const send = { callId: use.call.id, digest: digestOf(prompt, use), replacement: null };
      this.remember(send);
      this.unsaved.push(send);
    }
    if (this.unsaved.length === 0) return;
    this.unsaved = this.unsaved.slice(-REMEMBERED_CALLS);
    const records = this.records();
    records.atOnce(() => {
      for (const send of this.unsaved) records.firstSends.save(send);
    });
    this.unsaved = [];
  }

  /** True once every few hours for each call, and once after each start. */
  isDueForRenewal(callId: string, now: number): boolean {
    const sameId = this.known.get(callId);
    if (!sameId || now - (this.renewedAt.get(sameId) ?? 0) <= RENEW_AFTER_MS) return false;
    this.renewedAt.set(sameId, now);
    return true;
  }

  /** The upstream would only take these results whole. */
  withdraw(callIds: readonly string[]): void {
    for (const send of callIds.flatMap((id) => [...(this.known.get(id)?.values() ?? [])])) {
      send.replacement = null;
      this.records().firstSends.save(send);
    }
  }

  private find(prompt: Prompt, use: ToolUse): FirstSend | undefined {
    return this.known.get(use.call.id)?.get(digestOf(prompt, use));
  }

  private remember(send: FirstSend): void {
    const sameId = this.known.get(send.callId) ?? new Map<string, FirstSend>();
    this.known.set(send.callId, sameId.set(send.digest, send));
  }
}

export function filteredCut({ call, resultBytes }: ToolUse, text: string): Cut {
  return { id: call.id, part: 'result', bytes: resultBytes, left: byteLength(text), reason: FIRST_SIGHT, text };
}

function digestOf(prompt: Prompt, use: ToolUse): string {
  return hash('sha256', `${use.call.subject}\0${prompt.original(use, 'result')}`, 'base64url').slice(0, 22);
}
