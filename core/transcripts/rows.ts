import type { Fields } from './fields.ts';
import { linesOf, MAX_LINE_BYTES } from './lines.ts';
import type { Reading } from './reader.ts';

export const TORN = 'the last line is cut off';
export const UNDATED = 'a request with no valid time';

const OPEN = 0x7b;
const CLOSE = 0x7d;

export function unknownType(type: unknown): string {
  return typeof type === 'string' ? `a row of unknown type "${type.slice(0, 40)}"` : 'a row with no type';
}

/** The rows of a JSON Lines file. With `requestsOnly`, a whole line that `isIdle` is passed over unparsed. */
export function* rowsOf(path: string, reading: Reading, isIdle?: (line: Buffer) => boolean): Generator<Fields> {
  const { bookmark, skip, reach } = reading;
  const passesOver = reading.requestsOnly ? isIdle : undefined;
  for (const { bytes, end } of linesOf(path, bookmark?.offset)) {
    if (!bytes) skip?.(end === undefined ? TORN : `a line over ${MAX_LINE_BYTES / 2 ** 20} MiB`);
    else if (!(passesOver && end !== undefined && looksWhole(bytes) && passesOver(bytes))) {
      const row = parse(bytes);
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
  return line[0] === OPEN && (line.at(-1) === CLOSE || line.at(-2) === CLOSE);
}

function parse(line: Buffer): Fields | undefined {
  try {
    // `trimStart` also takes a byte order mark.
    const row: unknown = JSON.parse(line[0] === OPEN ? line.toString() : line.toString().trimStart());
    return typeof row === 'object' && row !== null ? (row as Fields) : undefined;
  } catch {
    return undefined;
  }
}
