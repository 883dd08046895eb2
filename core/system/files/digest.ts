import { createReadStream } from 'node:fs';
import { crypto } from '../builtins.ts';

export interface Digest {
  size: number;
  sha256: string;
}

export function digestOf(content: string | Uint8Array): Digest {
  return { size: Buffer.byteLength(content), sha256: crypto().createHash('sha256').update(content).digest('hex') };
}

export async function digestOfFile(path: string): Promise<Digest> {
  const hash = crypto().createHash('sha256');
  let size = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { size, sha256: hash.digest('hex') };
}
