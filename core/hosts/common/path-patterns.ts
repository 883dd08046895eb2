import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, sep } from 'node:path';
import ignore from 'ignore';

/** Whether a path is covered by lines of `.gitignore` syntax that stand in `base`. Case is ignored, to be safe. */
export function coveredBy(base: string, patterns: string): (absolutePath: string) => boolean {
  const matcher = ignore({ allowRelativePaths: true }).add(patterns);
  const bases = formsOf(base);
  return (path) =>
    bases.some((each) => {
      const from = pathBelow(each, path);
      return from ? matcher.ignores(from) : false;
    });
}

/** Whether `path` is `folder` or lies in it. */
export function isWithin(folder: string, path: string): boolean {
  return pathBelow(folder, path) !== undefined;
}

/** A path as it was named, and with its links resolved. */
export function formsOf(path: string): string[] {
  return [...new Set([path, existsSync(path) ? realpathSync(path) : path])];
}

/** With forward slashes, and `undefined` for a path outside. */
export function pathBelow(folder: string, path: string): string | undefined {
  const from = relative(folder, path);
  return from.split(sep)[0] === '..' || isAbsolute(from) ? undefined : from.replaceAll(sep, '/');
}

export function withHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir);
}
