import { type Dirent, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { messageOf, ToolkitError } from '../../../core/errors.ts';
import { listBelow } from '../../../core/system/files/read.ts';
import { exactText } from '../../../core/text/decode.ts';
import { entriesInJson } from './json.ts';
import { rowInMarkdown } from './markdown.ts';
import type { ImportEntry } from './rows.ts';

const MAX_FILE_BYTES = 400 * 1024 * 1024;
const MARKDOWN = /\.(?:md|markdown|mdc)$/i;
const PASSED_OVER = /^\.|^node_modules$/;

/** A file of JSON or Markdown, or a folder of Markdown. */
export function entriesAt(path: string): ImportEntry[] {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) throw new ToolkitError(`There is no file or folder ${path}.`, { next: 'Check the path.' });
  if (stat.size > MAX_FILE_BYTES) {
    throw new ToolkitError(`${path} is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`, {
      next: 'Split it, and import the parts.',
    });
  }
  if (!stat.isDirectory())
    return MARKDOWN.test(path) ? markdownEntry(path, basename(path)) : entriesIn(readFileSync(path));
  const names = markdownIn(path);
  if (names.length === 0) {
    throw new ToolkitError(`${path} holds no Markdown files.`, {
      next: 'Name a folder of .md files, or a JSONL file.',
    });
  }
  return names.sort().flatMap((name) => markdownEntry(join(path, name), name));
}

/** Linked folders are followed, and each is read once. */
function markdownIn(folder: string): string[] {
  const seen = new Set([realpathSync(folder)]);
  const enters = (entry: Dirent): boolean => {
    const path = join(entry.parentPath, entry.name);
    if (PASSED_OVER.test(entry.name) || !existsSync(path) || !statSync(path).isDirectory()) return false;
    const real = realpathSync(path);
    return !seen.has(real) && Boolean(seen.add(real));
  };
  return listBelow(folder, enters)
    .filter(({ name }) => MARKDOWN.test(name) && !PASSED_OVER.test(name))
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll(sep, '/'));
}

export function entriesIn(bytes: Buffer): ImportEntry[] {
  return entriesInJson(exactText(bytes));
}

function markdownEntry(path: string, name: string): ImportEntry[] {
  const where = (): string => name;
  try {
    const content = exactText(readFileSync(path));
    return content.trim() === '' ? [] : [{ where, data: rowInMarkdown(name, content) }];
  } catch (error) {
    return [{ where, fault: messageOf(error) }];
  }
}
