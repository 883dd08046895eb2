// Most hosts do not tell an MCP server which conversation calls it. A hook sees the call just before, and leaves a note.
import type { Origin } from '../kernel/events.ts';
import { sha256Of } from './archive.ts';
import type { Searcher } from './search.ts';
import type { Store } from './store.ts';

const OWNER = 'expand';
const VALID_MS = 60_000;

/** A digest, so that the note holds none of the query's words. */
function keyOf(project: string, query: string): string {
  return sha256Of(Buffer.from(`${project}\n${query.trim()}`));
}

export function noteSearcher(store: Store, origin: Origin, query: string): void {
  // The query takes the place of the agent, so that searches which run side by side have a note each.
  const noted = { ...origin, agent: keyOf(origin.project, query) };
  store.sessionState.update(OWNER, noted, {}, (note) => Object.assign(note, { transcript: origin.transcript }));
}

export function searcherOf({ db, archive }: Store, project: string, query: string): Searcher | undefined {
  return db
    .prepare<unknown[], Searcher>(`
      SELECT session, coalesce(value ->> 'transcript', '') AS transcript FROM session_state
      WHERE pack = ? AND agent = ? AND at > ? ORDER BY at DESC`)
    .get(OWNER, keyOf(project, query), archive.now() - VALID_MS);
}
