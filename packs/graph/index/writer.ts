import type { Database } from '../../../core/store/database.ts';
import { type Prepare, statementCache } from '../../../core/store/statements.ts';
import type { SkipReason } from '../files/skip.ts';
import { linesOf } from '../files/text.ts';
import { type Definition, enclosing, type Structure } from '../syntax/structure.ts';
import { IDS_PER_FILE, idOf, rangesOf } from './chunks.ts';
import { NAME_MARK, PATH_MARK, termsOf } from './terms.ts';

export interface FileRow {
  id: number;
  path: string;
  stamp: string;
  skip: SkipReason | null;
  hash: string | null;
}

/** The rows of one file at a time. The caller holds the transaction. */
export class IndexWriter {
  readonly db: Database;
  private readonly sql: Prepare;

  constructor(db: Database) {
    this.db = db;
    this.sql = statementCache(db);
  }

  get generation(): number {
    return this.sql<number>('SELECT number FROM generation').pluck().get() ?? 0;
  }

  advance(): void {
    this.sql('UPDATE generation SET number = number + 1').run();
  }

  /** The file of that name, or all below the folder. `0` is the character after `/`. */
  recordedUnder(path: string): FileRow[] {
    const all = 'SELECT id, path, stamp, skip, hash FROM files';
    if (path === '') return this.sql<FileRow>(all).all();
    return this.sql<FileRow>(`${all} WHERE path = ? OR (path >= ? AND path < ?)`).all(path, `${path}/`, `${path}0`);
  }

  remove({ id }: FileRow): void {
    this.sql('DELETE FROM chunks WHERE rowid >= ? AND rowid < ?').run(
      ...[id, id + 1].map((n) => BigInt(n * IDS_PER_FILE)),
    );
    this.sql('DELETE FROM files WHERE id = ?').run(id);
  }

  restamp({ id }: FileRow, stamp: string): void {
    this.sql('UPDATE files SET stamp = ? WHERE id = ?').run(stamp, id);
  }

  addSkipped(path: string, stamp: string, skip: SkipReason, hash: string | null): void {
    this.sql('INSERT INTO files (path, stamp, skip, hash) VALUES (?, ?, ?, ?)').run(path, stamp, skip, hash);
  }

  /** `id` is that of the version which this one replaces, so that edits do not use ids up. */
  add(entry: { id?: number; path: string; stamp: string; hash: string; text: string }, structure: Structure): void {
    const { id = null, path, stamp, hash, text } = entry;
    const { definitions, references, imports, partial = null } = structure;
    const lines = linesOf(text);
    const chunks = chunksOf(lines, definitions);
    const terms = chunks.reduce((sum, { length }) => sum + length, 0);
    const file = Number(
      this.sql('INSERT INTO files VALUES (?, ?, ?, NULL, ?, ?, ?, ?, ?)').run(
        id,
        path,
        stamp,
        hash,
        partial,
        lines.length,
        chunks.length,
        terms,
      ).lastInsertRowid,
    );
    this.sql('INSERT INTO texts VALUES (?, ?)').run(file, text);
    this.sql('INSERT INTO uses VALUES (?, ?, ?)').run(file, JSON.stringify(imports), JSON.stringify(references));
    const define = this.sql('INSERT INTO definitions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)');
    for (const [position, { name, kind, owner, line, startLine, endLine, depth }] of definitions.entries())
      define.run(file, position, name, kind, owner, line, startLine, endLine, depth);

    const post = this.sql('INSERT INTO chunks (rowid, terms) VALUES (?, ?)');
    post.run(BigInt(file * IDS_PER_FILE), marked(PATH_MARK, path.replace(/\.\w+$/, '')));
    for (const chunk of chunks) post.run(BigInt(idOf({ ...chunk, file })), chunk.terms);
  }
}

function marked(mark: string, text: string): string {
  return [...new Set(termsOf(text))].map((term) => mark + term).join(' ');
}

function chunksOf(lines: readonly string[], definitions: readonly Definition[]) {
  const byLine = Map.groupBy(definitions, ({ line }) => line);
  return rangesOf(lines, definitions).flatMap((range) => {
    const terms = termsOf(...lines.slice(range.startLine - 1, range.endLine));
    const names: string[] = [];
    for (let line = range.startLine; line <= range.endLine; line++) {
      for (const { name } of byLine.get(line) ?? []) names.push(name);
    }
    if (terms.length === 0) return [];
    // A later part of a long function is still that function.
    if (names.length === 0) names.push(enclosing(definitions, range.startLine)?.name ?? '');
    return { ...range, length: terms.length, terms: `${terms.join(' ')} ${marked(NAME_MARK, names.join(' '))}` };
  });
}
