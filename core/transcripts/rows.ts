import type { Fields } from './fields.ts';
import { linesOf, MAX_LINE_BYTES } from './lines.ts';
import type { Reading } from './reader.ts';

export const TORN = 'the last line is cut off';
export const UNDATED = 'a request with no valid time';

const OPEN = 0x7b;
const CLOSE = 0x7d;
const RETURN = 0x0d;

export function unknownType(type: unknown): string {
  return typeof type === 'string' ? `a row of unknown type "${type.slice(0, 40)}"` : 'a row with no type';
}

export const IDLE = Symbol('idle');

/** Spares the parsing of a line: `IDLE` if it holds no request, or shorter JSON or a row that holds the same one. */
export type Skim = (line: Buffer) => typeof IDLE | string | Fields | undefined;

/** The rows of a JSON Lines file. With `requestsOnly`, each line that looks whole goes to `skim` first. */
export function* rowsOf(path: string, reading: Reading, skim?: Skim): Generator<Fields> {
  const { bookmark, skip, reach, requestsOnly } = reading;
  for (const { bytes, end } of linesOf(path, bookmark?.offset)) {
    const skimmed = requestsOnly && bytes && end !== undefined && looksWhole(bytes) ? skim?.(bytes) : undefined;
    if (!bytes) skip?.(end === undefined ? TORN : `a line over ${MAX_LINE_BYTES / 2 ** 20} MiB`);
    else if (skimmed !== IDLE) {
      const row = (typeof skimmed === 'string' ? parse(skimmed) : skimmed) ?? parse(bytes.toString());
      if (row) yield row;
      else if (bytes.toString('utf8', 0, 64).trim() !== '')
        skip?.(end === undefined ? TORN : 'a line that is not JSON');
    }
    if (end === undefined) continue;
    if (bookmark) bookmark.offset = end;
    reach?.(end);
  }
}

function looksWhole(line: Buffer): boolean {
  const last = line.length - 1;
  return line[0] === OPEN && line[line[last] === RETURN ? last - 1 : last] === CLOSE;
}

function parse(line: string): Fields | undefined {
  try {
    // `trimStart` also takes a byte order mark.
    const row: unknown = JSON.parse(line.trimStart());
    return typeof row === 'object' && row !== null ? (row as Fields) : undefined;
  } catch {
    return undefined;
  }
}
