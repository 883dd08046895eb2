import { closeSync, openSync, readSync } from 'node:fs';
import { isCompressed, unpacked } from './compressed.ts';

/** Far above the largest rows that hosts write, which hold a few images or a PDF. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;

/** Small enough to stay in the processor's cache while its lines are read. */
const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

export interface FileLine {
  /** Valid until the next line is asked for. Absent for a line over the limit. */
  bytes?: Buffer;
  /** Where the next line starts. Absent for a last line with no newline, which may still be growing. */
  end?: number;
}

/** One buffer serves file after file, since fresh ones would pile up faster than they are collected. */
let spare: Buffer | undefined;

/** The lines of a file of any size, from byte `offset`, holding no more than one long line in memory. */
export function* linesOf(path: string, offset = 0, maxBytes = MAX_LINE_BYTES): Generator<FileLine> {
  const text = isCompressed(path) ? unpacked(path) : undefined;
  const file = openSync(path, 'r');
  const readInto = (target: Buffer, position: number): Buffer =>
    target.subarray(0, text ? text.copy(target, 0, position) : readSync(file, target, 0, target.length, position));
  // A line that spans chunks is read again once its length is known, so one over the limit is never held.
  const reread = (start: number, end: number): Buffer | undefined =>
    end - start > maxBytes ? undefined : readInto(Buffer.allocUnsafe(end - start), start);
  const chunk = spare ?? Buffer.allocUnsafeSlow(CHUNK_BYTES);
  spare = undefined;
  // `subarray` would look this up for each line, which is slow.
  const memory = chunk.buffer;
  try {
    let lineStart = offset;
    for (let position = offset; ; ) {
      const data = readInto(chunk, position);
      if (data.length === 0) {
        if (position > lineStart) yield { bytes: reread(lineStart, position) };
        return;
      }
      for (let at = data.indexOf(NEWLINE); at !== -1; at = data.indexOf(NEWLINE, at + 1)) {
        const end = position + at;
        const isInChunk = lineStart >= position && end - lineStart <= maxBytes;
        const bytes = isInChunk ? Buffer.from(memory, lineStart - position, end - lineStart) : reread(lineStart, end);
        lineStart = end + 1;
        yield { bytes, end: lineStart };
      }
      position += data.length;
    }
  } finally {
    spare = chunk;
    closeSync(file);
  }
}

export function bytesAt(path: string, start: number, length: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, start));
  } finally {
    closeSync(file);
  }
}
