import { readFileSync } from 'node:fs';
import { codeOf } from '../errors.ts';
import { zlib } from '../system/builtins.ts';

/** A compressed transcript is unpacked in memory. */
const MAX_UNPACKED_BYTES = 2 ** 30;

/** Codex compresses its older rollouts with Zstandard, and people archive transcripts with gzip. */
export const JSON_LINES = ['.jsonl', '.ndjson', '.jsonl.zst', '.jsonl.gz'];

/** Some file systems and archivers change the case of names. */
export function hasEnding(path: string, endings: readonly string[]): boolean {
  const lower = path.toLowerCase();
  return endings.some((ending) => lower.endsWith(ending));
}

export function isCompressed(path: string): boolean {
  return hasEnding(path, ['.zst', '.gz']);
}

export function unpacked(path: string): Buffer {
  const unpack = hasEnding(path, ['.gz']) ? zlib().gunzipSync : zlib().zstdDecompressSync;
  try {
    return unpack(readFileSync(path), { maxOutputLength: MAX_UNPACKED_BYTES });
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? new Error('over 1 GiB when unpacked; unpack it first') : error;
  }
}
