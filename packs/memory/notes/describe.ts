import { counted, grouped } from '../../../core/kernel/text.ts';
import { goneFiles } from './files.ts';
import { DEFAULT_KIND, type Note, scopeOf } from './note.ts';
import type { Notes } from './notes.ts';

/** Another project's files cannot be checked from here. */
export function missingFiles(notes: Notes, note: Note): string[] {
  return notes.isVisible(note) ? goneFiles(note, notes.rootOf(note.project)) : [];
}

/** What a reader should know before trusting the note. */
export function marksOf(notes: Notes, note: Note): string {
  const gone = missingFiles(notes, note);
  const marks = [
    note.pinned && 'pinned',
    scopeOf(note) === 'user' && 'user',
    (!notes.isVisible(note) || notes.rootOf(note.project) !== notes.root) && `in ${note.project}`,
    note.supersededBy && `superseded by ${note.supersededBy}`,
    gone.length > 0 && `stale: ${gone.slice(0, 3).join(', ')} ${gone.length === 1 ? 'is' : 'are'} gone`,
  ].filter(Boolean);
  return marks.length > 0 ? ` [${marks.join('; ')}]` : '';
}

export function headline(notes: Notes, note: Note): string {
  return `${note.id} ${note.title}${marksOf(notes, note)}`;
}

/** A title that is only the start of the snippet is not said twice. */
export function hitText(notes: Notes, { note, snippet }: { note: Note; snippet: string }): string {
  if (snippet.startsWith(note.title.replace(/…$/, ''))) return headline(notes, { ...note, title: snippet });
  return `${headline(notes, note)}\n  ${snippet}`;
}

export function noteText(notes: Notes, note: Note): string {
  const facts = [
    note.kind !== DEFAULT_KIND && note.kind,
    note.tags.length > 0 && `tags: ${note.tags.join(', ')}`,
    note.source && `source: ${note.source}`,
    `updated ${new Date(note.updated).toISOString().slice(0, 10)}`,
  ];
  return `${headline(notes, note)}\n${facts.filter(Boolean).join('; ')}\n\n${note.text}`;
}

/** For an empty answer: where it looked, and what it left out. */
export function coverageText(notes: Notes, { everywhere = false, superseded: withSuperseded = false } = {}): string {
  const { current, superseded, elsewhere } = notes.counts();
  const seen = current + (everywhere ? elsewhere : 0) + (withSuperseded ? superseded : 0);
  const left = [
    ...(superseded > 0 && !withSuperseded ? [`${grouped(superseded)} superseded`] : []),
    ...(elsewhere > 0 && !everywhere ? [`${grouped(elsewhere)} of other projects`] : []),
  ];
  const whose = everywhere ? 'all projects' : notes.root;
  return `Looked in ${counted(seen, 'note')} of ${whose} and the user.${left.length > 0 ? ` Left out: ${left.join(', ')}.` : ''}`;
}

export function redactionNotice(redacted: readonly string[]): string[] {
  if (redacted.length === 0) return [];
  return [`Redacted ${counted(redacted.length, 'likely secret')} (${[...new Set(redacted)].join(', ')}).`];
}
