import { basename } from 'node:path';
import { parse, stringify } from 'yaml';
import { headOf } from '../../../core/kernel/text.ts';
import { splitFrontMatter } from '../../../core/text/front-matter.ts';
import { isTable } from '../../../core/text/table.ts';
import type { Note } from '../notes/note.ts';
import { rowOf } from './rows.ts';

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
  const parts = splitFrontMatter(content);
  const front = parts.front === undefined ? undefined : yamlIn(parts.front);
  const { description, metadata, ...fields } = isTable(front) ? front : ({} as Record<string, unknown>);
  const body = (isTable(front) ? parts.body : content).replace(/\n$/, '');
  // Hosts keep a note's gist in `description`.
  const text = typeof description === 'string' ? `${description}\n\n${body.trim()}`.trim() : body;
  const heading = /^\s*#{1,6} +(.{1,200})$/m.exec(body)?.[1];
  const named = fields.name ?? heading ?? basename(name).replace(/\.\w+$/, '');
  return { source: name, ...(isTable(metadata) && metadata), ...fields, name: named, text };
}

function yamlIn(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}
