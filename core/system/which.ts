import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Env } from './home.ts';

/** Where `PATH` finds a program. Nothing is started. */
export function which(program: string, env: Env): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', '.bat'] : [''];
  return (env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .flatMap((dir) => endings.map((ending) => join(dir, program + ending)))
    .find(isFile);
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
