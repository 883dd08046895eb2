/** What a question gets: `text` for a model or a person, and the same as `data` for `--json`. */
export interface Answer<Data = object> {
  text: string;
  data: Data;
}

/** An answer with source in it can be acknowledged as a whole, by a receipt for these hashes. */
export interface Draft<Data = object> extends Answer<Data> {
  hashes?: string[];
  /** Nothing was found, so the answer goes on to say where it looked. */
  isEmpty?: boolean;
}

/** `items[offset..]` up to `limit`, and the line that says how to get the rest. */
export function pageOf<T>(
  items: readonly T[],
  offset: number,
  limit: number,
): { page: T[]; next?: number; more: string[] } {
  const page = items.slice(offset, offset + limit);
  const next = offset + limit;
  return next >= items.length
    ? { page, more: [] }
    : { page, next, more: [`${items.length - next} more: offset ${next}`] };
}
