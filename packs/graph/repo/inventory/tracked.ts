import { realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ToolkitError } from '../../../../core/errors.ts';
import { skipByName } from '../../files/skip.ts';
import { statOf, type WalkEntry } from '../../files/walk.ts';
import { GitError, Repository } from '../git/repository.ts';

/** Adds the files that git tracks though the walk left them out, by an ignore file or by the name of their folder. */
export async function withTracked(root: string, entries: readonly WalkEntry[]): Promise<WalkEntry[]> {
  const isHidden = ({ path, skip }: WalkEntry): boolean =>
    skip === 'ignored' || (skip === 'generated' && path.endsWith('/'));
  const hidden = new Set(entries.filter(isHidden).map(({ path }) => path));
  if (hidden.size === 0) return [...entries];
  const isBelowHidden = (path: string): boolean =>
    [...path.matchAll(/\/|$/g)].some(({ index }) => hidden.has(path.slice(0, index + 1)));
  const found = (await trackedIn(root)).filter(isBelowHidden).flatMap((path) => entryOf(root, path) ?? []);
  const paths = new Set(found.map(({ path }) => path));
  return [...entries.filter(({ path }) => !paths.has(path)), ...found];
}

async function trackedIn(root: string): Promise<string[]> {
  try {
    return await (await Repository.open(root)).trackedFiles();
  } catch (cause) {
    if (cause instanceof GitError && cause.reason === 'no-repository') return [];
    throw new ToolkitError('The gate needs git to tell which of the ignored files are tracked, and could not run it.', {
      next: 'Put git on PATH, and check that "git ls-files" works here.',
      cause,
    });
  }
}

/** As in the walk, no link is followed. */
function entryOf(root: string, path: string): WalkEntry | undefined {
  const stat = statOf(join(root, path));
  if (!stat?.isFile() || realpathSync(join(root, path)) !== join(realpathSync(root), path)) return undefined;
  const skip = skipByName(posix.basename(path));
  return skip ? { path, skip } : { path, stat };
}
