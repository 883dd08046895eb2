import type { Store } from '../../../core/store/store.ts';
import { sessionKey } from '../../usage/context/conversation.ts';

/** One feature's recorded decision. */
export interface RecordedDecision {
  at: number;
  host: string;
  session: string;
  agent: string | null;
  callId: string;
  feature: string;
  action: string;
  reason: string;
  bytesBefore: number;
  bytesAfter: number;
  archiveId: string | null;
  /** The times that the agent fetched the original back. */
  expands: { at: number; bytes: number }[];
}

/** Equal results share an archive id, so an expand goes to the latest decision before it that has that id. */
export function decisionsOf({ db }: Store, pack: string): RecordedDecision[] {
  const decisions = db
    .prepare<[string], Omit<RecordedDecision, 'expands'>>(`
      SELECT at, host, session, agent, call_id AS callId, feature, action, reason,
             bytes_before AS bytesBefore, bytes_after AS bytesAfter, archive_id AS archiveId
      FROM decisions WHERE pack = ? ORDER BY at`)
    .all(pack)
    .map((row): RecordedDecision => ({ ...row, expands: [] }));
  const byArchiveId = Map.groupBy(decisions, ({ archiveId }) => archiveId);
  const expands = db.prepare<[], { id: string; at: number; bytes: number }>(
    "SELECT archive_id AS id, at, bytes FROM expands WHERE via = 'tool'",
  );
  for (const { id, ...expand } of expands.iterate())
    byArchiveId
      .get(id)
      ?.findLast(({ at }) => at <= expand.at)
      ?.expands.push(expand);
  return decisions;
}

export const threadKey = (thread: { host: string; session: string; agent?: string | null }): string =>
  `${sessionKey(thread)} ${thread.agent ?? ''}`;

export const removedBy = ({ bytesBefore, bytesAfter }: RecordedDecision): number =>
  Math.max(0, bytesBefore - bytesAfter);
export const addedBy = ({ bytesBefore, bytesAfter }: RecordedDecision): number => Math.max(0, bytesAfter - bytesBefore);
