import { isDeepStrictEqual } from 'node:util';
import { decode, encode } from '@toon-format/toon';
import { type JsonSpan, scan } from '../../../core/text/json-span.ts';

const MIN_ROWS = 3;

function isTable(span: JsonSpan): boolean {
  const columnsOf = (row: JsonSpan): string => row.children.map(({ key }) => key?.raw).join();
  const [first] = span.items;
  return (
    first !== undefined &&
    span.items.length >= MIN_ROWS &&
    span.items.every(
      (row) => row.isObject && columnsOf(row) === columnsOf(first) && row.children.every(({ isPlain }) => isPlain),
    )
  );
}

/** Parsing rounds a long id, drops the zero of `1.0` and keeps one of two equal keys. The model would not know. */
function survivesParsing(span: JsonSpan): boolean {
  if (span.isPlain) return span.isString || JSON.stringify(span.value) === span.raw;
  const keys = span.isObject ? span.children.map(({ key }) => key?.text) : [];
  return new Set(keys).size === keys.length && span.children.every(survivesParsing);
}

/** A list of flat rows, bare or beside plain fields, as TOON. `undefined` unless that is smaller and the same data. */
export function asToon(json: string): string | undefined {
  const root = scan(json);
  const wrapsTables =
    root?.isObject && root.children.some(isTable) && root.children.every((c) => c.isPlain || isTable(c));
  if (!root || !(isTable(root) || wrapsTables)) return undefined;
  try {
    if (!survivesParsing(root)) return undefined;
    const data = root.value;
    const text = encode(data);
    return text.length < JSON.stringify(data).length && isDeepStrictEqual(decode(text), data) ? text : undefined;
  } catch {
    return undefined;
  }
}
