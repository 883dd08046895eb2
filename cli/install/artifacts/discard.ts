import { renameSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { listIfPresent } from '../../../core/files/read.ts';

/** Deletes a file or folder. Windows cannot delete a running program, but lets it be moved to the temp folder. */
export function discard(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (process.platform !== 'win32') throw error;
    if (statSync(path).isFile()) {
      renameSync(path, join(tmpdir(), `${basename(path)}.${process.pid}.${process.hrtime.bigint()}.old`));
      return;
    }
    for (const name of listIfPresent(path)) discard(join(path, name));
    rmSync(path, { recursive: true, force: true });
  }
}
