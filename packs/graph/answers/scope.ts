import ignore from 'ignore';
import { pathWithin } from '../../../core/system/files/paths.ts';
import { expandBraces } from '../../../core/text/braces.ts';

export type PathFilter = (path: string) => boolean;

/** Globs as in `.gitignore`, with braces. A plain path also matches as it is written, as `app/[id]` must. */
export function globMatcher(root: string, globs: readonly string[]): PathFilter {
  const patterns = globs.map((glob) => anchored(root, glob));
  const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns.flatMap(expandBraces));
  const prefixes = patterns.map((pattern) => `/${pattern}/`.replaceAll(/\/+/g, '/'));
  return (path) => prefixes.some((prefix) => `/${path}/`.startsWith(prefix)) || matcher.ignores(path);
}

/** As in ripgrep, a glob after `!` excludes. A folder, which ends in a slash, is in scope if a file in it could be. */
export function scopeOf(
  root: string,
  { include = [], exclude = [] }: { include?: string[]; exclude?: string[] },
): PathFilter {
  const wanted = include.filter((glob) => glob && !glob.startsWith('!'));
  const unwanted = [...exclude, ...include.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : []))];
  const [isIncluded, isExcluded] = [wanted, unwanted.filter(Boolean)].map((globs) =>
    globs.length > 0 ? globMatcher(root, globs) : undefined,
  );
  const starts = wanted.map((glob) => fixedStartOf(anchored(root, glob)));
  const mayHold = (folder: string): boolean =>
    starts.some((start) => start.startsWith(folder) || folder.startsWith(start));
  return (path) => ((isIncluded?.(path) ?? true) || (path.endsWith('/') && mayHold(path))) && !isExcluded?.(path);
}

function anchored(root: string, glob: string): string {
  const within = glob.startsWith(root) ? pathWithin(root, glob) : undefined;
  return (within === undefined ? glob : `./${within}`).replace(/^\.(?:\/|$)/, '/');
}

/** What every path that a glob matches starts with. One with no slash inside matches at any depth. */
function fixedStartOf(glob: string): string {
  return /\/./.test(glob) ? glob.replace(/^\//, '').replace(/[*?[{].*/s, '') : '';
}
