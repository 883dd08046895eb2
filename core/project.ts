import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** The checkout that holds `dir`, else `dir` itself. A home directory kept in git does not make one big project. */
export function projectRoot(dir: string): string {
  const start = real(dir);
  const home = real(homedir());
  for (let at = start; at !== home && at !== dirname(at); at = dirname(at)) {
    if (existsSync(join(at, '.git'))) return at;
  }
  return start;
}
