import type { Json } from './scan.ts';

/** A shorter list reads best on one line. */
const LONG_LIST = 1000;

/**
 * Writes a document without the space between its tokens. Every key and value stays as it was written. Each record of
 * a long list gets a line, so that a cut or `expand --grep` takes whole records.
 */
export function compact(value: Json, inRecord = false): string {
  if (value.type === 'plain') return value.raw;
  if (value.type === 'object')
    return `{${value.fields.map(([key, field]) => `${key}:${compact(field, inRecord)}`).join(',')}}`;
  const items = value.items.map((item) => compact(item, true));
  const line = `[${items.join(',')}]`;
  const holdsRecords = !inRecord && line.length > LONG_LIST && value.items.some(({ type }) => type !== 'plain');
  return holdsRecords ? `[\n${items.join(',\n')}\n]` : line;
}
