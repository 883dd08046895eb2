import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { ToolkitError } from '../../../core/errors.ts';
import { isWithin } from '../../../core/system/files/paths.ts';
import { commonDirOf } from '../../../core/system/git/folders.ts';
import { projectRoot } from '../../../core/system/project.ts';

/** Resolves the links in as much of the path as exists. */
export function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), relative(dirname(path), path));
}

/** The real path of a folder that may be indexed. */
export function checkedRoot(folder: string): string {
  if (!existsSync(folder) || !statSync(folder).isDirectory())
    throw new ToolkitError(`${folder} is not a folder.`, { next: "Give the path of a project's folder." });
  const root = realPathOf(resolve(folder));
  if (isWithin(root, realPathOf(homedir())) || dirname(root) === root) {
    throw new ToolkitError(`${root} is or holds your home directory, which is never indexed.`, {
      next: "Work from a project's folder, or name one as the root.",
    });
  }
  return root;
}

/** The root for a path that an agent names: the project, a checkout inside it, or another worktree of it. */
export function rootFor(project: string, named: string): string {
  const path = realPathOf(resolve(project, named));
  const checkout = projectRoot(path);
  const isCheckout = existsSync(join(checkout, '.git'));
  if (isWithin(project, path)) return isCheckout && isWithin(project, checkout) ? checkout : project;
  if (isCheckout && commonDirOf(checkout) !== undefined && commonDirOf(checkout) === commonDirOf(project))
    return checkout;
  throw new ToolkitError(`${named} is outside ${project} and its worktrees.`, {
    next: "Use the host's own tools for it.",
  });
}
