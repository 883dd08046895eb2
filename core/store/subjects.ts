import type { Store } from './store.ts';

const MOST = 12;
const ID = /^[0-9a-f]{10,64}$/;

export interface Original {
  id: string;
  /** Absent for one of the many that a fold archives at once. */
  tool?: string;
  reason?: string;
  bytes: number;
}

/**
 * What was archived from a command or a path, for a model that no longer sees the notice, as after a compaction. The
 * likeliest comes first: the newest that is not an edit's. With `session`, another conversation's run of it is not given.
 */
export function originalsOf(store: Store, subject: string, project: string, session?: string): Original[] {
  if (subject === '' || ID.test(subject)) return [];
  const find = (match: string): Original[] =>
    store.db
      .prepare<object, Original>(`
        SELECT id, tool, reason, coalesce(bytes_before, size) AS bytes, max(decisions.rowid) AS newest
        FROM original_owners JOIN originals USING (id) LEFT JOIN original_bodies USING (id)
        LEFT JOIN decisions ON archive_id = id AND decisions.project = original_owners.project
        WHERE original_owners.project = @project AND ${match}
          AND (@session IS NULL OR id IN (SELECT id FROM original_sessions WHERE session = @session))
        GROUP BY id ORDER BY reason LIKE '% edit result' IS 1, reason LIKE '% edit input' IS 1,
          coalesce(at, used_at) DESC, newest DESC, original_bodies.rowid DESC LIMIT ${MOST}`)
      .all({ subject, project, session: session ?? null });
  const exact = find('subject = @subject');
  // The model may give the start of a long command, or the end of a path.
  return exact.length > 0
    ? exact
    : find("(instr(subject, @subject) = 1 OR substr(subject, -length(@subject) - 1) = '/' || @subject)");
}
