import ignore from 'ignore';
import { expandBraces } from '../../../core/braces.ts';
import { pathWithin } from '../../../core/files/paths.ts';

export type Scope = (path: string) => boolean;

/** Globs as in `.gitignore`, with braces. A plain path also matches as it is written, as `app/[id]` must. */
export function globMatcher(root: string, globs: readonly string[]): Scope {
  const patterns = globs.map((glob) => {
    const within = glob.startsWith(root) ? pathWithin(root, glob) : undefined;
    return (within === undefined ? glob : `./${within}`).replace(/^\.(?:\/|$)/, '/');
  });
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns.flatMap(expandBraces));
  const prefixes = patterns.map((pattern) => `/${pattern}/`.replaceAll(/\/+/g, '/'));
  return (path) => prefixes.some((prefix) => `/${path}/`.startsWith(prefix)) || matcher.ignores(path);
}

export function scopeOf(
  root: string,
  { include = [], exclude = [] }: { include?: string[]; exclude?: string[] },
): Scope {
  const [isIncluded, isExcluded] = [include, exclude].map((globs) => {
    const given = globs.filter(Boolean);
    return given.length > 0 ? globMatcher(root, given) : undefined;
  });
  return (path) => (isIncluded?.(path) ?? true) && !isExcluded?.(path);
}
