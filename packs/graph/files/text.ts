import { closeSync, constants, fstatSync, openSync, readFileSync, readSync, type Stats } from 'node:fs';
import { grouped, headOf } from '../../../core/kernel/text.ts';
import { decodeText } from '../../../core/text/decode.ts';
import type { Range } from '../syntax/structure.ts';
import type { SkipReason } from './skip.ts';

export const MAX_INDEXED_BYTES = 4 * 1024 * 1024;
/** A file may have become a link or a pipe since it was looked at. */
const PLAIN_FILE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Changes whenever the file does, short of two writes within one tick of the file system's clock. */
export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size}:${mtimeMs}:${ctimeMs}:${ino}`;
}

export type LoadedText = { text: string; skip?: undefined } | { text?: undefined; skip: SkipReason };

/** A file's text with `\n` line ends. */
export function loadText(path: string, maxBytes = MAX_INDEXED_BYTES): LoadedText {
  let fd: number | undefined;
  try {
    fd = openSync(path, PLAIN_FILE);
    const stat = fstatSync(fd);
    if (!stat.isFile()) return { skip: 'unreadable' };
    if (stat.size > maxBytes) return { skip: 'too large' };
    return textFrom(readFileSync(fd));
  } catch {
    return { skip: 'unreadable' };
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export function firstBytes(path: string, count: number): Buffer {
  const bytes = Buffer.allocUnsafe(count);
  const fd = openSync(path, PLAIN_FILE);
  try {
    return bytes.subarray(0, readSync(fd, bytes));
  } finally {
    closeSync(fd);
  }
}

export function textFrom(bytes: Buffer): LoadedText {
  const text = decodeText(bytes);
  return text.includes('\0') ? { skip: 'binary' } : { text: text.replaceAll('\r\n', '\n') };
}

/** A final line end starts no further line. */
export function linesOf(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export const MAX_SHOWN_LINE = 1000;

/** A longer line is cut, with the way to read on. `column` counts from 1. */
export function shownLine(text: string, line: number, column = 1, length = MAX_SHOWN_LINE): string {
  const head = headOf(text.slice(column - 1), length).toWellFormed();
  const next = column + head.length;
  return next > text.length ? head : `${head}[… ${grouped(text.length - next + 1)} more: lines ${line}:${next}]`;
}

export function excerpt(lines: readonly string[], { startLine, endLine }: Range): string {
  return lines
    .slice(startLine - 1, endLine)
    .map((text, at) => shownLine(text, startLine + at))
    .join('\n');
}
