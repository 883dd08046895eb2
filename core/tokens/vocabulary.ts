const SLOTS = 1 << 19;

function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return (hash ^ (hash >>> 15)) & (SLOTS - 1);
}

const BASE64 = new Int8Array(128).fill(-1);
[...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'].forEach((digit, value) => {
  BASE64[digit.charCodeAt(0)] = value;
});

/** The ranks of a vocabulary in three flat arrays. The libraries' maps take 75 MB of a server that stays running. */
export class Vocabulary {
  private readonly bytes: Uint8Array;
  /** Token `rank` is `bytes` from `starts[rank]` to `starts[rank + 1]`. */
  private readonly starts = new Uint32Array(SLOTS / 2);
  /** An open-addressed table of `rank + 1`. */
  private readonly slots = new Uint32Array(SLOTS);

  /** `ranks` is js-tiktoken's form: `! 0 `, then each token in base64, in order of rank, with spaces between. */
  constructor(ranks: string) {
    this.bytes = new Uint8Array(ranks.length);
    let [rank, size, held, bits] = [0, 0, 0, 0];
    for (let at = '! 0 '.length; at <= ranks.length; at++) {
      const code = at === ranks.length ? 32 : ranks.charCodeAt(at);
      const digit = BASE64[code] as number;
      if (digit >= 0) {
        held = (held << 6) | digit;
        bits += 6;
        if (bits >= 8) {
          bits -= 8;
          this.bytes[size++] = held >> bits;
        }
      } else if (code === 32) {
        let slot = hashOf(this.bytes, this.starts[rank] as number, size);
        while (this.slots[slot] !== 0) slot = (slot + 1) % SLOTS;
        this.slots[slot] = ++rank;
        this.starts[rank] = size;
        bits = 0;
      }
    }
  }

  /** -1 if the bytes are no token. */
  rankOf(piece: Uint8Array, start: number, end: number): number {
    for (let slot = hashOf(piece, start, end); ; slot = (slot + 1) % SLOTS) {
      const rank = (this.slots[slot] as number) - 1;
      if (rank < 0) return rank;
      const shift = (this.starts[rank] as number) - start;
      if (this.starts[rank + 1] !== end + shift) continue;
      let at = start;
      while (at < end && piece[at] === this.bytes[at + shift]) at++;
      if (at === end) return rank;
    }
  }
}
