// A provider's prompt cache, written from the providers' documentation and sharing no code with the product.
import { createHash } from 'node:crypto';

const LOOKBACK_BLOCKS = 20;
const MIN_CACHED_TOKENS = 1024;

/** Gives each block the digest and the size of the prompt up to its end. */
export function prefixesOf(seed, blocks, bytesPerToken) {
  const hash = createHash('md5').update(seed);
  let tokens = 0;
  return blocks.map((block) => {
    tokens += Math.ceil((block.bytes ?? Buffer.byteLength(block.text)) / bytesPerToken);
    return { ...block, tokens, digest: hash.update(block.text).copy().digest('base64') };
  });
}

export class PrefixCache {
  entries = new Map();

  /**
   * Entries exist only where a request had a mark (`ttlMs`), and are found by looking back from a mark. A mark inside
   * what was read renews an entry that is there, and makes none.
   */
  visit(prefixes, now, lookback = LOOKBACK_BLOCKS) {
    const isLive = ({ digest }) => this.entries.get(digest)?.until >= now;
    const marks = prefixes.flatMap(({ ttlMs }, at) => (ttlMs ? at : []));
    const hit = prefixes.findLastIndex(
      (prefix, at) => isLive(prefix) && marks.some((mark) => mark >= at && mark - at <= lookback),
    );
    for (const at of new Set([...marks, hit].filter((at) => at >= 0))) {
      const { digest, tokens, ttlMs = this.entries.get(digest).ttlMs } = prefixes[at];
      if (tokens >= MIN_CACHED_TOKENS && (at > hit || isLive(prefixes[at]))) {
        this.entries.set(digest, { ttlMs, until: now + ttlMs });
      }
    }
    const read = prefixes[hit]?.tokens ?? 0;
    const marked = prefixes[marks.at(-1)]?.tokens ?? 0;
    const written = marked >= MIN_CACHED_TOKENS ? Math.max(0, marked - read) : 0;
    return { read, written, plain: (prefixes.at(-1)?.tokens ?? 0) - read - written };
  }
}
