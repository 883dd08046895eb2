import { rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listIfPresent } from '../../../core/system/files/read.ts';
import { renameWhenFree } from '../../../core/system/files/rename.ts';

const MOVED = 'toolkit-discarded-';

/** Without this, each update would leave another binary in the temp folder. */
function deleteMovedEarlier(): void {
  for (const name of listIfPresent(tmpdir()).filter((file) => file.startsWith(MOVED))) {
    try {
      rmSync(join(tmpdir(), name));
    } catch {
      // It still runs.
    }
  }
}

/** Deletes a file or folder. Windows cannot delete a running program, but lets it be moved to the temp folder. */
export function discard(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (process.platform !== 'win32') throw error;
    if (statSync(path).isFile()) {
      deleteMovedEarlier();
      renameWhenFree(path, join(tmpdir(), `${MOVED}${process.pid}-${process.hrtime.bigint()}`));
      return;
    }
    for (const name of listIfPresent(path)) discard(join(path, name));
    rmSync(path, { recursive: true, force: true });
  }
}
