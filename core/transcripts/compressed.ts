import { readFileSync } from 'node:fs';
import zlib from 'node:zlib';
import { codeOf } from '../errors.ts';

/** A compressed transcript is unpacked in memory. */
const MAX_UNPACKED_BYTES = 2 ** 30;

/** Codex compresses its older rollouts with Zstandard, and people archive transcripts with gzip. */
export const JSON_LINES = ['.jsonl', '.ndjson', '.jsonl.zst', '.jsonl.gz'];

export function isCompressed(path: string): boolean {
  return path.endsWith('.zst') || path.endsWith('.gz');
}

export function unpacked(path: string): Buffer {
  const unpack = path.endsWith('.gz') ? zlib.gunzipSync : zlib.zstdDecompressSync;
  try {
    return unpack(readFileSync(path), { maxOutputLength: MAX_UNPACKED_BYTES });
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? new Error('over 1 GiB when unpacked; unpack it first') : error;
  }
}
