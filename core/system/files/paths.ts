import { homedir } from 'node:os';
import { isAbsolute, relative, sep } from 'node:path';

/** The path from `root` with forward slashes, or `undefined` for one outside it. */
export function pathWithin(root: string, path: string): string | undefined {
  const from = relative(root, path);
  return from === '..' || from.startsWith(`..${sep}`) || isAbsolute(from) ? undefined : from.replaceAll(sep, '/');
}

/** Whether `path` is `folder` or lies in it. */
export function isWithin(folder: string, path: string): boolean {
  return pathWithin(folder, path) !== undefined;
}

/** Expands a leading `~`, as a shell would have. */
export function withHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir);
}
