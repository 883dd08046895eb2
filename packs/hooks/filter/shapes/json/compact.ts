import type { JsonSpan } from '../../../../../core/text/json-span.ts';

/** A shorter list reads best on one line. */
const LONG_LIST = 1000;

/**
 * Writes a document without the space between its tokens. Every key and value stays as it was written. Each record of
 * a long list gets a line, so that a cut or `expand --grep` takes whole records.
 */
export function compact(value: JsonSpan, inRecord = false): string {
  if (value.isPlain) return value.raw;
  if (value.isObject) {
    let fields = '';
    for (const field of value.children) fields += `${fields && ','}${field.key?.raw}:${compact(field, inRecord)}`;
    return `{${fields}}`;
  }
  const items = value.items.map((item) => compact(item, true));
  const line = `[${items.join(',')}]`;
  const holdsRecords = !inRecord && line.length > LONG_LIST && value.items.some(({ isPlain }) => !isPlain);
  return holdsRecords ? `[\n${items.join(',\n')}\n]` : line;
}
