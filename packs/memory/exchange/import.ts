import * as v from 'valibot';
import { ToolkitError } from '../../../core/errors.ts';
import { counted } from '../../../core/kernel/text.ts';
import { isTable } from '../../../core/text/table.ts';
import { CHECKPOINT_ID } from '../checkpoint/stored.ts';
import { compose, unusedId } from '../notes/changes.ts';
import { type Note, USER } from '../notes/note.ts';
import type { Notes } from '../notes/notes.ts';
import { type ImportEntry, type ImportRow, RowSchema, withOurKeys } from './rows.ts';

const USABLE_ID = /^\w[\w-]{0,63}$/;
const PROJECT_KEY = /^(?:remote|path):./;
const BAD_ROWS_SHOWN = 20;

export interface ImportOptions {
  skipBad?: boolean;
  forUser?: boolean;
  dryRun?: boolean;
}

export interface ImportReport {
  imported: number;
  /** Notes that were here, and that the file has a later version of. */
  updated: number;
  duplicates: number;
  skipped: string[];
  redacted: string[];
  ignoredKeys: string[];
}

class DryRun extends Error {}

/** All rows or none, in one transaction. */
export function importEntries(
  notes: Notes,
  entries: readonly ImportEntry[],
  { skipBad, forUser, dryRun }: ImportOptions = {},
): ImportReport {
  const { rows, bad, ignoredKeys } = check(entries);
  if (bad.length > 0 && !skipBad) {
    const more = bad.length > BAD_ROWS_SHOWN ? [`and ${bad.length - BAD_ROWS_SHOWN} more`] : [];
    const lines = [
      `Nothing was imported, because of ${counted(bad.length, 'bad row')}:`,
      ...bad.slice(0, BAD_ROWS_SHOWN),
      ...more,
    ];
    throw new ToolkitError(lines.join('\n  '), {
      next: 'Correct the file, or add --skip-bad to import the other rows.',
    });
  }
  const report: ImportReport = { imported: 0, updated: 0, duplicates: 0, skipped: bad, redacted: [], ignoredKeys };
  // Done before the write lock is taken, since it is most of the work.
  const incoming = rows.map((row) => noteFrom(notes, row, forUser, report.redacted));
  try {
    notes.writing(() => {
      merge(notes, incoming, report);
      if (dryRun) throw new DryRun();
    });
  } catch (error) {
    if (!(error instanceof DryRun)) throw error;
  }
  return report;
}

function check(entries: readonly ImportEntry[]): { rows: ImportRow[]; bad: string[]; ignoredKeys: string[] } {
  const bad: string[] = [];
  const ignored = new Set<string>();
  const rows = entries.flatMap(({ where, data, fault }) => {
    const result = isTable(data) ? v.safeParse(RowSchema, withOurKeys(data, ignored), { abortEarly: true }) : undefined;
    if (result?.success) return result.output;
    const [issue] = result?.issues ?? [];
    bad.push(
      `${where()}: ${issue ? `${v.getDotPath(issue)}: ${issue.message}` : (fault ?? 'expected an object with a "text"')}`,
    );
    return [];
  });
  return { rows, bad, ignoredKeys: [...ignored] };
}

function noteFrom(notes: Notes, row: ImportRow, forUser: boolean | undefined, redacted: string[]): Note {
  const named = row.project && PROJECT_KEY.test(row.project) ? row.project : notes.projects[0];
  const note = compose(notes, row, forUser || row.scope?.toLowerCase() === 'user' ? USER : named, redacted);
  const { id = '', pinned = false, supersededBy, files = note.files, created = row.updated ?? note.created } = row;
  return { ...note, id, pinned, supersededBy, files, created, updated: row.updated ?? created };
}

function merge(notes: Notes, incoming: readonly Note[], report: ImportReport): void {
  const storedIds = new Map<string, string>();
  const written: Note[] = [];
  const sameOwner = (a: Note, b: Note): boolean =>
    a.project === b.project || [a, b].every(({ project }) => notes.projects.includes(project));
  for (const note of incoming) {
    const withSameId = note.id === '' ? undefined : notes.find(note.id);
    // Other tools number their rows from 1, so an id alone does not make two notes the same.
    const version =
      withSameId?.created === note.created && sameOwner(withSameId, note) && !storedIds.has(note.id)
        ? withSameId
        : undefined;
    const existing = version ?? notes.withSameText(note).find(({ title }) => title === note.title);
    const isFree = !withSameId && USABLE_ID.test(note.id) && note.id !== CHECKPOINT_ID;
    const id = existing?.id ?? (isFree ? note.id : unusedId(notes));
    storedIds.set(note.id, id);
    if (existing && !(version && note.updated > version.updated)) {
      report.duplicates++;
      continue;
    }
    report[existing ? 'updated' : 'imported']++;
    notes.put({ ...note, id, supersededBy: undefined });
    if (note.supersededBy) written.push({ ...note, id });
  }
  // A successor may come later in the file, or have been given another id.
  for (const note of written) {
    const successor = notes.find(storedIds.get(note.supersededBy ?? '') ?? note.supersededBy ?? '');
    if (successor && successor.id !== note.id) notes.put({ ...note, supersededBy: successor.id });
  }
}
