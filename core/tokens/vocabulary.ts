const SLOTS = 1 << 19;
const MAX_TOKENS = SLOTS / 2;

/**
 * A table is one run of bytes, so that it can be read where it lies in the binary. It has an open-addressed hash table
 * of `rank + 1`, then where each token starts, then the tokens. Numbers are 32 bits, little-endian, and may be unaligned.
 */
const STARTS_AT = SLOTS * 4;
const TOKENS_AT = STARTS_AT + MAX_TOKENS * 4;

function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return (hash ^ (hash >>> 15)) & (SLOTS - 1);
}

/** `ranks` is js-tiktoken's form: `! 0 `, then each token in base64, in order of rank, with spaces between. */
export function tableOf(ranks: string): Uint8Array {
  const table = Buffer.alloc(TOKENS_AT + ranks.length);
  let end = TOKENS_AT;
  table.writeUInt32LE(end, STARTS_AT);
  for (const [rank, token] of ranks.slice('! 0 '.length).split(' ').entries()) {
    const start = end;
    end += table.write(token, start, 'base64');
    let slot = hashOf(table, start, end);
    while (table.readUInt32LE(slot * 4) !== 0) slot = (slot + 1) % SLOTS;
    table.writeUInt32LE(rank + 1, slot * 4);
    table.writeUInt32LE(end, STARTS_AT + (rank + 1) * 4);
  }
  return table.subarray(0, end);
}

/** The ranks of a vocabulary. The libraries' maps take 75 MB of a server that stays running. */
export class Vocabulary {
  private readonly table: Uint8Array;
  private readonly numbers: DataView;

  constructor(table: Uint8Array) {
    this.table = table;
    this.numbers = new DataView(table.buffer, table.byteOffset, TOKENS_AT);
  }

  /** -1 if the bytes are no token. */
  rankOf(piece: Uint8Array, start: number, end: number): number {
    const { table, numbers } = this;
    for (let slot = hashOf(piece, start, end); ; slot = (slot + 1) % SLOTS) {
      const rank = numbers.getUint32(slot * 4, true) - 1;
      if (rank < 0) return rank;
      const shift = numbers.getUint32(STARTS_AT + rank * 4, true) - start;
      if (numbers.getUint32(STARTS_AT + rank * 4 + 4, true) !== end + shift) continue;
      let at = start;
      while (at < end && piece[at] === table[at + shift]) at++;
      if (at === end) return rank;
    }
  }
}
