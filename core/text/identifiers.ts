/** A plural of capitals (`URLs`), capitals with their digits (`HTTP2`), or a word with its digits (`Base64`). */
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})\p{N}*|\p{Lu}?[\p{Ll}\p{Lt}\p{Lm}\p{Lo}\p{M}\p{N}]+/gu;

/** `parseURLs` and `parse_urls` both give `parse` and `urls`. Memory and the graph store these parts in their indexes. */
export function splitIdentifier(identifier: string): string[] {
  return (identifier.match(PART) ?? []).map((part) => part.toLowerCase());
}
