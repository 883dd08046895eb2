import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { messageOf, ToolkitError } from '../../../core/errors.ts';
import { decodeText } from '../../../core/files/read.ts';
import { entriesInJson } from './json.ts';
import { rowInMarkdown } from './markdown.ts';
import type { Entry } from './rows.ts';

const MAX_FILE_BYTES = 400 * 1024 * 1024;
const MARKDOWN = /\.(?:md|markdown|mdc)$/i;

/** A file of JSON or Markdown, or a folder of Markdown. */
export function entriesAt(path: string): Entry[] {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) throw new ToolkitError(`There is no file or folder ${path}.`, { next: 'Check the path.' });
  if (stat.size > MAX_FILE_BYTES) {
    throw new ToolkitError(`${path} is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`, {
      next: 'Split it, and import the parts.',
    });
  }
  if (!stat.isDirectory())
    return MARKDOWN.test(path) ? markdownEntry(path, basename(path)) : entriesIn(readFileSync(path));
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' })
    .map((name) => name.replaceAll(sep, '/'))
    .filter((name) => MARKDOWN.test(name) && !/(?:^|\/)(?:\.|node_modules\/)/.test(name));
  if (names.length === 0) {
    throw new ToolkitError(`${path} holds no Markdown files.`, {
      next: 'Name a folder of .md files, or a JSONL file.',
    });
  }
  return names.sort().flatMap((name) => markdownEntry(join(path, name), name));
}

export function entriesIn(bytes: Buffer): Entry[] {
  return entriesInJson(textOf(bytes));
}

function markdownEntry(path: string, name: string): Entry[] {
  const where = (): string => name;
  try {
    const content = textOf(readFileSync(path));
    return content.trim() === '' ? [] : [{ where, data: rowInMarkdown(name, content) }];
  } catch (error) {
    return [{ where, fault: messageOf(error) }];
  }
}

/** Text in another encoding is refused, since decoding it anyway would lose its accents for good. */
export function textOf(bytes: Buffer): string {
  if (bytes[0] === 0 || bytes[1] === 0) return new TextDecoder(bytes[0] === 0 ? 'utf-16be' : 'utf-16le').decode(bytes);
  const text = decodeText(bytes);
  if (bytes[0] === 0xff || bytes[0] === 0xfe || isUtf8(bytes)) return text;
  const line = text.slice(0, text.indexOf('\uFFFD')).split('\n').length;
  throw new ToolkitError(`The text is neither UTF-8 nor UTF-16, from line ${line} on.`, { next: 'Save it as UTF-8.' });
}
