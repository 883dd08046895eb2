import type { Config } from '../../../core/config/config.ts';
import { ToolkitError } from '../../../core/errors.ts';
import { sum } from '../../../core/sum.ts';
import { DAY_MS } from '../../../core/time.ts';
import type { Notes } from '../notes/notes.ts';
import { termsOf } from '../notes/terms.ts';
import { conceptsOf } from '../search/query.ts';
import { rank } from '../search/rank.ts';
import { checkpointDays, taskDays } from '../settings.ts';
import type { PastTask } from './task.ts';

/** Only the latest are searched, which bounds the time. */
const MOST_SEARCHED = 5000;
const HERE = "project IN (SELECT value FROM json_each(@projects)) AND at > @oldest AND request != ''";

type TaskRow = Omit<PastTask, 'files'> & { files: string };

/** The past tasks of one project. Those that have expired are never read, and go with the next write. */
export class PastTasks {
  private readonly notes: Notes;
  private readonly here: { projects: string; oldest: number };

  constructor(notes: Notes, config: Config) {
    this.notes = notes;
    // Whoever has shortened the life of checkpoints wants requests kept no longer.
    const most = config.get(checkpointDays) < checkpointDays.default ? config.get(checkpointDays) : Infinity;
    const days = Math.min(config.get(taskDays), most);
    const oldest = days > 0 ? Date.now() - days * DAY_MS : Number.MAX_SAFE_INTEGER;
    this.here = { projects: JSON.stringify(notes.projects), oldest };
  }

  /** A task that was forgotten stays so. */
  put(tasks: readonly PastTask[]): void {
    const { db, projects } = this.notes;
    const insert = db.prepare(`
      INSERT INTO tasks VALUES (@id, @project, @at, @request, @outcome, @files, @head, @body)
      ON CONFLICT DO UPDATE SET outcome = @outcome, files = @files, body = @body WHERE request != ''`);
    const indexed = (text: string): string => ` ${termsOf(text).join(' ')} `;
    this.notes.writing(() => {
      for (const task of tasks.filter(({ at }) => at > this.here.oldest)) {
        const terms = { head: indexed(task.request), body: indexed(`${task.outcome} ${task.files.join(' ')}`) };
        insert.run({ ...task, ...terms, project: projects[0], files: JSON.stringify(task.files) });
      }
      db.prepare('DELETE FROM tasks WHERE at <= ?').run(this.here.oldest);
    });
  }

  /** Latest first, with those that have expired and are still stored. */
  list(): PastTask[] {
    const query = `SELECT id, at, request, outcome, files FROM tasks WHERE ${HERE} ORDER BY at DESC`;
    return this.notes.db
      .prepare<object, TaskRow>(query)
      .all({ ...this.here, oldest: 0 })
      .map(taskOf);
  }

  get count(): number {
    return (
      this.notes.db.prepare<object, number>(`SELECT count(*) FROM tasks WHERE ${HERE}`).pluck().get(this.here) ?? 0
    );
  }

  get(id: string): PastTask {
    const query = `SELECT id, at, request, outcome, files FROM tasks WHERE id = @id AND ${HERE}`;
    const row = this.notes.db.prepare<object, TaskRow>(query).get({ ...this.here, id });
    if (!row) throw new ToolkitError(`This project has no past task "${id}".`, { next: 'A search gives their ids.' });
    return taskOf(row);
  }

  /** Ranked as notes are, with the request in the place of a title. */
  search(query: string, limit: number): PastTask[] {
    const rows = this.notes.db
      .prepare<object, { id: string; updated: number; head: string; body: string }>(
        `SELECT id, at AS updated, head, body FROM tasks WHERE ${HERE} ORDER BY at DESC LIMIT ${MOST_SEARCHED}`,
      )
      .all(this.here)
      .map((row, seq) => ({ ...row, seq, terms: row.head + row.body }));
    const matches = new Map<string, typeof rows>();
    const having = (term: string): typeof rows => {
      if (!matches.has(term))
        matches.set(
          term,
          rows.filter(({ terms }) => terms.includes(` ${term} `)),
        );
      return matches.get(term) ?? [];
    };
    const concepts = conceptsOf(query);
    const pool = new Set(concepts.flatMap(({ own, related }) => [...related, ...(own ? [own] : [])].flatMap(having)));
    const meanLength = sum(rows, ({ terms }) => terms.split(' ').length - 3) / rows.length;
    return rank([...pool], concepts, { notes: rows.length, meanLength, notesWith: (term) => having(term).length })
      .slice(0, limit)
      .map((seq) => this.get(rows[seq]?.id ?? ''));
  }
}

function taskOf(row: TaskRow): PastTask {
  return { ...row, files: JSON.parse(row.files) };
}
