import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../../core/system/files/replace.ts';
import type { Note } from '../notes/note.ts';
import type { Notes } from '../notes/notes.ts';
import { fileNameOf, markdownOf } from './markdown.ts';
import { rowOf } from './rows.ts';

export interface Export {
  notes: Note[];
  withProject: boolean;
}

/** Superseded notes too, in an order that is the same on any machine. */
export function exportOf(notes: Notes, everywhere: boolean): Export {
  const all = notes.list({ everywhere, superseded: true });
  return { notes: all.sort((a, b) => a.created - b.created || (a.id < b.id ? -1 : 1)), withProject: everywhere };
}

export function asJsonLines({ notes, withProject }: Export): string {
  return notes.map((note) => `${JSON.stringify(rowOf(note, { withProject }))}\n`).join('');
}

/** One document, for reading. */
export function asMarkdown({ notes }: Export): string {
  return notes
    .map(
      ({ id, title, text, supersededBy }) =>
        `## ${title}\n\n${text.trim()}\n\n*${id}${supersededBy ? `, superseded by ${supersededBy}` : ''}*\n`,
    )
    .join('\n');
}

export function writeMarkdownFolder({ notes, withProject }: Export, folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const note of notes) replaceFile(join(folder, fileNameOf(note)), markdownOf(note, { withProject }));
}
