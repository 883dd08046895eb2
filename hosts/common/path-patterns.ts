import { existsSync, realpathSync } from 'node:fs';
import ignore from 'ignore';
import { pathWithin } from '../../core/system/files/paths.ts';

/** Whether a path is covered by lines of `.gitignore` syntax that stand in `base`. Case is ignored, to be safe. */
export function coveredBy(base: string, patterns: string): (absolutePath: string) => boolean {
  const matcher = ignore({ allowRelativePaths: true }).add(patterns);
  const bases = formsOf(base);
  return (path) =>
    bases.some((each) => {
      const from = pathWithin(each, path);
      return from ? matcher.ignores(from) : false;
    });
}

/** A path as it was named, and with its links resolved. */
export function formsOf(path: string): string[] {
  return [...new Set([path, existsSync(path) ? realpathSync(path) : path])];
}
