import { isUtf8 } from 'node:buffer';
import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, ToolkitError } from '../../errors.ts';

function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): Buffer | undefined {
  return unlessMissing(() => readFileSync(path));
}

export function listIfPresent(dir: string): string[] {
  return unlessMissing(() => readdirSync(dir)) ?? [];
}

/** All below `dir` but the folders that it `enters`. Node's recursive listing would follow links, even in a circle. */
export function listBelow(dir: string, enters = (entry: Dirent): boolean => entry.isDirectory()): Dirent[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) =>
    enters(entry) ? listBelow(join(dir, entry.name), enters) : entry,
  );
}

/** Decodes a file that a person saved: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return withoutMarks(new TextDecoder('utf-16le').decode(bytes));
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return withoutMarks(new TextDecoder('utf-16be').decode(bytes));
  return withoutMarks(bytes.toString('utf8'));
}

/** Each program in a Windows pipe may add a byte order mark, so Cursor's payloads come with two. */
function withoutMarks(text: string): string {
  return text.replace(/^\uFEFF+/, '');
}

/** As `decodeText`, but another encoding is refused, since decoding it anyway would lose its accents for good. */
export function exactText(bytes: Buffer, what = 'The text'): string {
  if (bytes[0] === 0 || bytes[1] === 0) return new TextDecoder(bytes[0] === 0 ? 'utf-16be' : 'utf-16le').decode(bytes);
  const text = decodeText(bytes);
  if (/^(?:fffe|feff)$/.test(bytes.toString('hex', 0, 2)) || isUtf8(bytes)) return text;
  const line = text.slice(0, text.indexOf('\uFFFD')).split('\n').length;
  throw new ToolkitError(`${what} is neither UTF-8 nor UTF-16, from line ${line} on.`, { next: 'Save it as UTF-8.' });
}
