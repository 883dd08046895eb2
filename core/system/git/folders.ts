import { existsSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readIfPresent } from '../files/read.ts';

/** The folder that holds a checkout's HEAD. A linked worktree's `.git` is a file that names it. */
export function gitDirOf(root: string): string | undefined {
  const dotGit = join(root, '.git');
  const stat = statSync(dotGit, { throwIfNoEntry: false });
  if (!stat?.isFile()) return stat && dotGit;
  const named = /^gitdir: (.+)$/m.exec(readIfPresent(dotGit)?.toString() ?? '')?.[1];
  return named && resolve(root, named.trim());
}

/** The folder that all worktrees of one repository share. */
export function sharedDirOf(gitDir: string): string {
  return resolve(gitDir, readIfPresent(join(gitDir, 'commondir'))?.toString().trim() ?? '');
}

/** The real path of a checkout's shared folder, by which two checkouts are known to be of one repository. */
export function commonDirOf(root: string): string | undefined {
  const gitDir = gitDirOf(root);
  const common = gitDir && sharedDirOf(gitDir);
  return common && existsSync(common) ? realpathSync(common) : undefined;
}
