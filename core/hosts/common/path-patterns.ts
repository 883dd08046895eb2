import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import ignore from 'ignore';

/** Whether a path is covered by lines of `.gitignore` syntax that stand in `base`. Case is ignored, to be safe. */
export function coveredBy(base: string, patterns: string): (absolutePath: string) => boolean {
  const matcher = ignore({ allowRelativePaths: true }).add(patterns);
  const bases = [...new Set([base, existsSync(base) ? realpathSync(base) : base])];
  return (path) =>
    bases.some((each) => {
      const from = relative(each, path);
      return (
        from !== '' && from.split(sep)[0] !== '..' && !isAbsolute(from) && matcher.ignores(from.replaceAll(sep, '/'))
      );
    });
}
