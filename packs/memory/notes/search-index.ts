import type { Database } from '../../../core/store/database.ts';
import { type Prepare, statementCache } from '../../../core/store/statements.ts';
import type { Note } from './note.ts';
import { termsOf } from './terms.ts';

/** Two rows of `term_counts` that no term can be: how many notes there are, and the sum of their lengths. */
const NOTES = ' notes';
const LENGTH = ' length';

/** A note as it is ranked. Each field is its terms with a space around every one. */
export interface Indexed {
  seq: number;
  updated: number;
  head: string;
  body: string;
}

/** The FTS5 table, and beside it how many notes hold each term: FTS5 can tell that only by reading them all. */
export class SearchIndex {
  private readonly sql: Prepare;
  private readonly changes = new Map<string, number>();
  /** Held back until `flush`, because any other write between two of FTS5's makes it start a new segment. */
  private readonly added = new Map<number, string[]>();

  constructor(db: Database) {
    this.sql = statementCache(db);
  }

  add(seq: number, { title, text, tags, kind }: Note): void {
    // A title that only repeats the start of the text would count those words twice over.
    const ownTitle = text.trimStart().startsWith(title.replace(/…$/, '')) ? '' : title;
    const [head, body] = [termsOf(ownTitle), termsOf([text, ...tags, kind === 'note' ? '' : kind].join(' '))];
    const fields = [head, body].map((terms) => ['', ...terms, ''].join(' '));
    this.added.set(seq, fields);
    this.count(head.concat(body), 1);
  }

  remove(seq: number): void {
    const stored = this.sql<{ terms: string }>('SELECT head || body AS terms FROM note_terms WHERE rowid = ?');
    const terms = this.added.get(seq)?.join('') ?? stored.get(seq)?.terms;
    if (terms === undefined) return;
    if (!this.added.delete(seq)) this.sql('DELETE FROM note_terms WHERE rowid = ?').run(seq);
    this.count(terms.split(' ').filter(Boolean), -1);
  }

  /** Ends a transaction's changes: one write for each term, however many notes had it. */
  flush(): void {
    const insert = this.sql('INSERT INTO note_terms (rowid, head, body) VALUES (?, ?, ?)');
    for (const [seq, fields] of this.added) insert.run(seq, fields);
    const add = this.sql(
      'INSERT INTO term_counts VALUES (?, ?) ON CONFLICT DO UPDATE SET notes = notes + excluded.notes',
    );
    for (const [term, change] of this.changes) {
      if (change !== 0) add.run(term, change);
      if (change < 0) this.sql('DELETE FROM term_counts WHERE term = ? AND notes = 0').run(term);
    }
  }

  discardChanges(): void {
    this.changes.clear();
    this.added.clear();
  }

  /** FTS5 only marks a deleted row's terms, until its segments are merged. */
  dropDeletedTerms(): void {
    this.sql("INSERT INTO note_terms (note_terms) VALUES ('optimize')").run();
  }

  get size(): { notes: number; length: number } {
    return { notes: this.notesWith(NOTES), length: this.notesWith(LENGTH) };
  }

  notesWith(term: string): number {
    return this.sql<{ notes: number }>('SELECT notes FROM term_counts WHERE term = ?').get(term)?.notes ?? 0;
  }

  completionsOf(start: string, limit: number): string[] {
    return this.sql<{ term: string }>(
      'SELECT term FROM term_counts WHERE term > ? AND term < ? ORDER BY notes DESC, term LIMIT ?',
    )
      .all(start, `${start}\u{10ffff}`, limit)
      .map(({ term }) => term);
  }

  /** The best notes by FTS5's BM25 that have one term of each group. With no `projects`, of any project. */
  best(groups: readonly (readonly string[])[], projects: readonly string[] | undefined, limit: number): number[] {
    // Terms hold only letters and digits, and are quoted besides, so no query can be read as FTS syntax.
    const match = groups.map((terms) => `(${terms.map((term) => `"${term}"`).join(' OR ')})`).join(' AND ');
    return this.sql<{ seq: number }>(`
      SELECT seq FROM note_terms CROSS JOIN notes INDEXED BY current_notes ON seq = note_terms.rowid
      WHERE note_terms MATCH @match AND superseded_by IS NULL
        AND (@projects IS NULL OR project = '' OR project IN (SELECT value FROM json_each(@projects)))
      ORDER BY bm25(note_terms, 2, 1), updated DESC, seq DESC LIMIT @limit`)
      .all({ match, projects: projects ? JSON.stringify(projects) : null, limit })
      .map(({ seq }) => seq);
  }

  read(seqs: Iterable<number>): Indexed[] {
    return this.sql<Indexed>(`
      SELECT seq, updated, head, body
      FROM json_each(?) CROSS JOIN notes ON seq = value CROSS JOIN note_terms ON note_terms.rowid = seq`).all(
      JSON.stringify([...seqs]),
    );
  }

  private count(terms: readonly string[], sign: 1 | -1): void {
    for (const term of new Set(terms).add(NOTES)) this.changes.set(term, (this.changes.get(term) ?? 0) + sign);
    this.changes.set(LENGTH, (this.changes.get(LENGTH) ?? 0) + sign * terms.length);
  }
}
