import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** The checkout that holds `dir`, else `dir` itself. A home directory kept in git does not make one big project. */
export function projectRoot(dir: string): string {
  const start = real(dir);
  return upwardsFrom(start).find((at) => existsSync(join(at, '.git'))) ?? start;
}

/** The folders that hold a project, nearest first, short of the home directory and the top of the disk. */
export function parentsOf(project: string): string[] {
  return upwardsFrom(project).slice(1);
}

function upwardsFrom(start: string): string[] {
  const home = real(homedir());
  const folders: string[] = [];
  for (let at = start; at !== home && at !== dirname(at); at = dirname(at)) folders.push(at);
  return folders;
}
