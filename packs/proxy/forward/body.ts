import type { Readable, Transform } from 'node:stream';
import { promisify } from 'node:util';
import * as zlib from 'node:zlib';

/** Above what any provider takes for one answer. Bodies for other paths, such as uploads, stream through at any size. */
export const MAX_BODY_BYTES = 128 * 1024 * 1024;

export interface Coding {
  decode(body: Buffer, options: { maxOutputLength: number }): Promise<Buffer>;
  encode(body: Buffer): Promise<Buffer>;
  decoder(): Transform;
}

const fastBrotli = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 3 } };

const codings: Record<string, Coding> = {
  gzip: { decode: promisify(zlib.gunzip), encode: promisify(zlib.gzip), decoder: zlib.createGunzip },
  deflate: { decode: promisify(zlib.inflate), encode: promisify(zlib.deflate), decoder: zlib.createInflate },
  zstd: {
    decode: promisify(zlib.zstdDecompress),
    encode: promisify(zlib.zstdCompress),
    decoder: zlib.createZstdDecompress,
  },
  br: {
    decode: promisify(zlib.brotliDecompress),
    encode: (body) => promisify(zlib.brotliCompress)(body, fastBrotli),
    decoder: zlib.createBrotliDecompress,
  },
};

/** `undefined` for a plain body. */
export function codingOf(header: string | undefined): Coding | undefined {
  const name = header?.trim().toLowerCase() || 'identity';
  if (name === 'identity') return undefined;
  if (!Object.hasOwn(codings, name)) throw new Error(`the encoding "${name}" is unknown`);
  return codings[name];
}

/** `undefined` if there is more than `limit`. The rest is then read and dropped, so that the sender gets our answer. */
export async function readAll(stream: Readable, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= limit) chunks.push(chunk);
    else chunks.length = 0;
  }
  return size <= limit ? Buffer.concat(chunks, size) : undefined;
}
