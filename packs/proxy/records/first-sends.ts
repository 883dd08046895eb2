import { RecordTable } from './table.ts';

/** How one result went to the model the first time. */
export interface FirstSend {
  callId: string;
  /** Of the call and its result, since some models number their calls from 0 in every conversation. */
  digest: string;
  /** `null` if it went whole. */
  replacement: string | null;
}

export class FirstSends extends RecordTable {
  of(callIds: readonly string[]): FirstSend[] {
    return this.sql<FirstSend>(`
      SELECT call_id AS callId, digest, replacement FROM sightings
      WHERE call_id IN (SELECT value FROM json_each(?))`).all(JSON.stringify(callIds));
  }

  save(send: FirstSend): void {
    this.sql('INSERT OR REPLACE INTO sightings VALUES (@callId, @digest, @replacement)').run(send);
  }
}
