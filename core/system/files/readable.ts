import { realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

const OTHERS = { read: 0o044, enter: 0o011 };

/** By its mode and that of the folders above it. Windows keeps other users out of a profile by itself. */
export function isReadableByOthers(file: string): boolean {
  const allows = (path: string, bits: number): boolean =>
    ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & bits) !== 0;
  if (process.platform === 'win32' || !allows(file, OTHERS.read)) return false;
  for (let dir = dirname(realpathSync(file)); dir !== dirname(dir); dir = dirname(dir)) {
    if (!allows(dir, OTHERS.enter)) return false;
  }
  return true;
}
