import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** The whole lines among the last `bytes` of a file. A file that cannot be read has none. */
export function lastLines(path: string, bytes: number): string[] {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const { size } = fstatSync(file);
    const buffer = Buffer.allocUnsafe(Math.min(size, bytes));
    const read = readSync(file, buffer, 0, buffer.length, size - buffer.length);
    return buffer
      .toString('utf8', 0, read)
      .split('\n')
      .slice(size > bytes ? 1 : 0, -1);
  } catch {
    return [];
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
