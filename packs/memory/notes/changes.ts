import { randomUUID } from 'node:crypto';
import { redact } from '../../../core/text/secrets/redact.ts';
import { validate } from '../../../core/text/validate.ts';
import { existingFiles } from './files.ts';
import { DEFAULT_KIND, DraftSchema, type Note, type NoteDraft, titleFrom, USER } from './note.ts';
import type { Notes } from './notes.ts';

export interface Saved {
  note: Note;
  /** The same note was there already. */
  existed: boolean;
  /** The kind of each likely secret that was taken out. */
  redacted: string[];
}

export interface SaveOptions {
  forUser?: boolean;
  pin?: boolean;
  supersedes?: string;
}

const NOTHING_SAVED = 'Nothing was saved.';

export function unusedId(notes: Notes): string {
  for (;;) {
    const id = randomUUID().slice(0, 8);
    // One that reads as a number would be turned into one by a model or a YAML reader.
    if (Number.isNaN(Number(id)) && !notes.find(id)) return id;
  }
}

/** A draft as a note with no id yet. Everything that is stored passes through here, and so is redacted. */
export function compose(notes: Notes, draft: NoteDraft, project: string, redacted: string[]): Note {
  const clean = (text: string): string => redact(text, redacted);
  const text = clean(draft.text);
  const title = draft.title ? clean(draft.title) : titleFrom(text);
  const now = Date.now();
  return {
    id: '',
    project,
    title,
    text,
    kind: draft.kind ? clean(draft.kind) : DEFAULT_KIND,
    tags: [...new Set(draft.tags?.filter(Boolean).map(clean))],
    source: draft.source ? clean(draft.source) : '',
    pinned: false,
    files: existingFiles({ title, text, project }, notes.rootOf(project)),
    created: now,
    updated: now,
  };
}

export function save(notes: Notes, input: unknown, { forUser, pin = false, supersedes }: SaveOptions = {}): Saved {
  const draft = validate(DraftSchema, input, 'The note', NOTHING_SAVED);
  const redacted: string[] = [];
  return notes.writing(() => {
    const outdated = supersedes ? notes.get(supersedes) : undefined;
    // A note that supersedes another gets its owner. Otherwise one project could take a user's note away from the rest.
    const fresh = compose(notes, draft, forUser ? USER : (outdated?.project ?? notes.projects[0]), redacted);
    // One text under two titles, such as a port number, is two facts.
    const duplicate = notes
      .withSameText(fresh)
      .find(
        ({ title, text }) =>
          !draft.title || [titleFrom(text), fresh.title].some((same) => same.toLowerCase() === title.toLowerCase()),
      );
    const note: Note = {
      ...(duplicate ?? { ...fresh, id: unusedId(notes) }),
      ...(draft.title && { title: fresh.title }),
      ...(draft.kind && { kind: fresh.kind }),
      tags: [...new Set([...(duplicate?.tags ?? []), ...fresh.tags])],
      pinned: pin || Boolean(duplicate?.pinned || outdated?.pinned),
      supersededBy: undefined,
      updated: fresh.updated,
    };
    notes.put(note);
    if (outdated && outdated.id !== note.id) notes.put({ ...outdated, supersededBy: note.id, pinned: false });
    return { note, existed: duplicate !== undefined, redacted };
  });
}

/** Changes the fields that are given. */
export function edit(notes: Notes, id: string, changes: Partial<NoteDraft>): Omit<Saved, 'existed'> {
  const redacted: string[] = [];
  return notes.writing(() => {
    const old = notes.get(id, { everywhere: true });
    const kept = { ...old, title: old.title === titleFrom(old.text) ? undefined : old.title };
    const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
    const fresh = compose(
      notes,
      validate(DraftSchema, { ...kept, ...given }, 'The note', NOTHING_SAVED),
      old.project,
      redacted,
    );
    // A file that is gone keeps the note stale for as long as the note names it.
    const stillNamed = old.files.filter((file) => `${fresh.title} ${fresh.text}`.includes(file));
    const files = [...new Set([...(notes.isVisible(old) ? fresh.files : []), ...stillNamed])];
    const note = {
      ...fresh,
      id: old.id,
      created: old.created,
      pinned: old.pinned,
      supersededBy: old.supersededBy,
      files,
    };
    notes.put(note);
    return { note, redacted };
  });
}

export function setPinned(notes: Notes, id: string, pinned: boolean): Note {
  return notes.writing(() => {
    const note = { ...notes.get(id, { everywhere: true }), pinned };
    notes.put(note);
    return note;
  });
}

/** Deletes the notes and past tasks, and every copy of their bytes. It returns false if a reader kept the log from being emptied. */
export function forget(
  notes: Notes,
  unwanted: readonly Note[],
  tasks: readonly { id: string; request: string }[] = [],
): boolean {
  const { db } = notes;
  notes.writing(() => {
    // The request that led to a note may quote it.
    const quoting = db.prepare('DELETE FROM checkpoints WHERE instr(content, ?)');
    const blank = "UPDATE tasks SET request = '', outcome = '', files = '[]', head = '', body = ''";
    const startOf = (text: string): string => text.trim().replace(/\s+/g, ' ').slice(0, 100);
    for (const note of unwanted) {
      notes.remove(note);
      db.prepare(`${blank} WHERE instr(request || ' ' || outcome, ?)`).run(startOf(note.text));
    }
    for (const { id } of tasks) db.prepare(`${blank} WHERE id = ?`).run(id);
    for (const text of [...unwanted.map(({ text }) => text), ...tasks.map(({ request }) => request)])
      quoting.run(JSON.stringify(startOf(text)).slice(1, -1));
    notes.index.dropDeletedTerms();
  });
  // Pages that were rebalanced earlier may still hold old copies in their free space, and the log holds old pages.
  db.exec('VACUUM');
  const [log] = db.pragma('wal_checkpoint(TRUNCATE)') as { busy: number }[];
  return log?.busy === 0;
}
