/** What a question gets: `text` for a model or a person, and the same as `data` for `--json`. */
export interface GraphAnswer<Data = object> {
  text: string;
  data: Data;
}

/** An answer before its receipt is added. The receipt stands for `hashes`, so a caller can say that it has that source. */
export interface DraftAnswer<Data = object> extends GraphAnswer<Data> {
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
