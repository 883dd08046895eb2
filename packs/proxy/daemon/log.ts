import { appendFileSync, renameSync, statSync } from 'node:fs';
import type { Home } from '../../../core/system/home.ts';
import { PACK } from '../name.ts';

const MAX_LOG_BYTES = 1024 * 1024;

export function logPath(home: Home): string {
  return home.folder('packs', PACK, 'daemon.log');
}

/** Starts, stops and faults. No header and no part of a body goes here. */
export function log(home: Home, line: string): void {
  const path = logPath(home);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, `${new Date().toISOString()} ${process.pid} ${line}\n`, { mode: 0o600 });
  } catch {
    // A full disk, or a purge, is no reason to stop serving.
  }
}
