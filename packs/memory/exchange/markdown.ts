import { basename } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import { isTable } from '../../../core/config/config.ts';
import { headOf } from '../../../core/kernel/text.ts';
import type { Note } from '../notes/note.ts';
import { rowOf } from './rows.ts';

const FRONT_MATTER = /^---\r?\n([\s\S]*?)\r?\n---(?:\r?\n|$)/;

/** The fields go in YAML front matter, so the file can be imported again without loss. */
export function markdownOf(note: Note, options: { withProject: boolean }): string {
  const { text, ...fields } = rowOf(note, options);
  return `---\n${stringify(fields, { lineWidth: 0 })}---\n${text}\n`;
}

export function fileNameOf({ id, title }: Note): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return `${headOf(words.join('-'), 50) || 'note'}-${id}.md`;
}

/** One file is one note. Front matter that is not YAML stays in the text. */
export function rowInMarkdown(name: string, content: string): Record<string, unknown> {
  const match = FRONT_MATTER.exec(content);
  const document = match ? parseDocument(match[1] ?? '') : undefined;
  const front: unknown = document?.errors.length === 0 ? document.toJS() : undefined;
  const { description, metadata, ...fields } = isTable(front) ? front : ({} as Record<string, unknown>);
  const body = (isTable(front) ? content.slice(match?.[0].length) : content).replace(/\n$/, '');
  // Hosts keep a note's gist in `description`.
  const text = typeof description === 'string' ? `${description}\n\n${body.trim()}`.trim() : body;
  const heading = /^\s*#{1,6} +(.{1,200})$/m.exec(body)?.[1];
  const named = fields.name ?? heading ?? basename(name).replace(/\.\w+$/, '');
  return { source: name, ...(isTable(metadata) && metadata), ...fields, name: named, text };
}
