import { ToolkitError } from '../../../core/errors.ts';
import { type Database, wasReplaced } from '../../../core/store/database.ts';
import { type Prepare, statementCache } from '../../../core/store/statements.ts';
import { crypto } from '../../../core/system/builtins.ts';
import { openMemory } from '../database.ts';
import type { NotesLocation } from '../location.ts';
import { type Note, USER } from './note.ts';
import { parentKeys, projectKeys } from './project-keys.ts';
import { SearchIndex } from './search-index.ts';

export type NoteRow = Omit<Note, 'tags' | 'files' | 'pinned' | 'supersededBy'> & {
  tags: string;
  files: string;
  pinned: number;
  superseded_by: string | null;
};

export interface NoteFilter {
  /** Other projects' notes too. */
  everywhere?: boolean;
  superseded?: boolean;
  pinned?: boolean;
  kind?: string;
  tag?: string;
  limit?: number;
}

/** The stored notes, as one project sees them: its own and the user's. */
export class Notes implements Disposable {
  readonly db: Database;
  readonly index: SearchIndex;
  readonly root: string;
  /** The names under which this project has notes, and then its parents'. New ones go under the first. */
  readonly projects: readonly [string, ...string[]];
  private readonly keys: string[];
  private readonly parents: Map<string, string>;
  private readonly sql: Prepare;

  constructor(place: NotesLocation, options?: { create?: boolean; busyMs?: number; db?: Database }) {
    this.root = place.project;
    this.keys = projectKeys(place.project);
    this.parents = parentKeys(place.project);
    this.db = options?.db ?? openMemory(place, options);
    this.sql = statementCache(this.db);
    this.index = new SearchIndex(this.db);
    const known = this.sql<{ project: string }>(`
      SELECT DISTINCT project FROM project_keys WHERE key IN (SELECT value FROM json_each(?)) ORDER BY project`)
      .all(JSON.stringify(this.keys))
      .map(({ project }) => project);
    const [first = `path:${this.root}`, ...rest] = new Set([...known, ...this.keys, ...this.parents.keys()]);
    this.projects = [first, ...rest];
    if (!this.db.readonly) for (const project of known) this.link(project);
  }

  /** One short transaction, under the write lock. */
  writing<T>(work: () => T): T {
    try {
      return this.db
        .transaction(() => {
          // A repair may have put a new file in its place while this waited for the lock.
          if (wasReplaced(this.db)) throw new ToolkitError('Nothing was saved, since the notes were being repaired.');
          const answer = work();
          this.link(this.projects[0]);
          this.index.flush();
          return answer;
        })
        .immediate();
    } finally {
      this.index.discardChanges();
    }
  }

  /** One view of the notes, whatever others write meanwhile. */
  reading<T>(work: () => T): T {
    return this.db.transaction(work)();
  }

  isVisible({ project }: Note): boolean {
    return project === USER || this.projects.includes(project);
  }

  /** The folder from which the paths in that project's notes start. */
  rootOf(project: string): string {
    return this.parents.get(project) ?? this.root;
  }

  /** How many notes are current here, superseded here, and other projects'. */
  counts(): { current: number; superseded: number; elsewhere: number } {
    return this.sql<ReturnType<Notes['counts']>>(`
      SELECT count(*) FILTER (WHERE here AND superseded_by IS NULL) AS current,
             count(*) FILTER (WHERE here AND superseded_by NOT NULL) AS superseded,
             count(*) FILTER (WHERE NOT here) AS elsewhere
      FROM (SELECT superseded_by, project IN (SELECT value FROM json_each(?)) AS here FROM notes)`).get(
      JSON.stringify([USER, ...this.projects]),
    ) as ReturnType<Notes['counts']>;
  }

  /** In any project. */
  find(id: string): Note | undefined {
    const row = this.sql<NoteRow>('SELECT * FROM notes WHERE id = ?').get(id);
    return row && noteOf(row);
  }

  get(id: string, { everywhere = false } = {}): Note {
    const note = this.find(id.trim());
    if (note && (everywhere || this.isVisible(note))) return note;
    throw new ToolkitError(`There is no note "${id}"${everywhere ? '' : ' in this project'}.`, {
      next: 'Search the notes, and use an id from the answer.',
    });
  }

  at(seq: number): Note {
    return noteOf(this.sql<NoteRow>('SELECT * FROM notes WHERE seq = ?').get(seq) as NoteRow);
  }

  /** The notes of the same owner that have the same text, white space aside. */
  withSameText({ project, text }: Note): Note[] {
    const owners = this.projects.includes(project) ? this.projects : [project];
    const rows = this.sql<NoteRow>('SELECT * FROM notes WHERE digest = ? ORDER BY seq').all(digestOf(text));
    return rows.filter((row) => owners.includes(row.project)).map(noteOf);
  }

  /** Pinned first, then the latest. */
  list({ everywhere, superseded, pinned, kind, tag, limit = -1 }: NoteFilter = {}): Note[] {
    const conditions = [
      !everywhere && 'project IN (SELECT value FROM json_each(@scope))',
      !superseded && 'superseded_by IS NULL',
      pinned !== undefined && `pinned = ${Number(pinned)}`,
      kind !== undefined && 'kind = @kind',
      tag !== undefined && '@tag IN (SELECT value FROM json_each(tags))',
    ];
    const where = conditions.filter(Boolean).join(' AND ') || 'true';
    const query = `SELECT * FROM notes WHERE ${where} ORDER BY pinned DESC, updated DESC, seq DESC LIMIT @limit`;
    return this.sql<NoteRow>(query)
      .all({ scope: JSON.stringify([USER, ...this.projects]), kind, tag, limit })
      .map(noteOf);
  }

  /** Adds the note, or replaces the one with its id. Call it within `writing`. */
  put(note: Note): void {
    const earlier = this.seqOf(note.id);
    if (earlier !== undefined) this.delete(earlier);
    const { lastInsertRowid } = this.sql('INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)').run(
      [earlier ?? null, note.id, note.project, digestOf(note.text), Number(note.pinned), note.supersededBy ?? null],
      [note.created, note.updated, note.kind, JSON.stringify(note.tags), note.source, JSON.stringify(note.files)],
      [note.title, note.text],
    );
    this.index.add(Number(lastInsertRowid), note);
  }

  /** What it superseded passes to its own successor, or is current again. Call it within `writing`. */
  remove({ id }: Note): void {
    const seq = this.seqOf(id);
    if (seq === undefined) return;
    this.sql(
      'UPDATE notes SET superseded_by = (SELECT superseded_by FROM notes WHERE seq = ?) WHERE superseded_by = ?',
    ).run(seq, id);
    this.delete(seq);
  }

  [Symbol.dispose](): void {
    this.db.close();
  }

  private delete(seq: number): void {
    this.index.remove(seq);
    this.sql('DELETE FROM notes WHERE seq = ?').run(seq);
  }

  private seqOf(id: string): number | undefined {
    return this.sql<{ seq: number }>('SELECT seq FROM notes WHERE id = ?').get(id)?.seq;
  }

  /** Records each present key as a name of the project, so that any one of them finds it after the others change. */
  private link(project: string): void {
    for (const key of this.keys) {
      if (this.sql('SELECT 1 FROM project_keys WHERE key = ? AND project = ?').get(key, project)) continue;
      this.sql('INSERT OR IGNORE INTO project_keys VALUES (?, ?)').run(key, project);
    }
  }
}

export function digestOf(text: string): string {
  return crypto().hash('sha256', text.trim().replace(/\s+/g, ' '), 'base64url').slice(0, 22);
}

export function noteOf(row: NoteRow): Note {
  const { id, project, title, text, kind, source, created, updated } = row;
  const lists = { tags: JSON.parse(row.tags) as string[], files: JSON.parse(row.files) as string[] };
  const state = { pinned: row.pinned === 1, supersededBy: row.superseded_by ?? undefined };
  return { id, project, title, text, kind, source, created, updated, ...lists, ...state };
}
