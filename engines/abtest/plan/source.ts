import { readlinkSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { ToolkitError } from '../../../core/errors.ts';
import { digestOf, digestOfFile } from '../../../core/system/files/digest.ts';
import { withHome } from '../../../core/system/files/paths.ts';
import { listBelow } from '../../../core/system/files/read.ts';
import { gitDirOf } from '../../../core/system/git/folders.ts';
import { findGit, runGit } from '../../../core/system/git/run.ts';
import type { Env } from '../../../core/system/home.ts';
import type { BenchTask } from './task-file.ts';

/** What a task's copies are made from: a commit of a git repository, or a plain folder with the digest of its files. */
export interface TaskSource {
  path: string;
  isGit: boolean;
  version: string;
}

/** A repository stays at its `pinned` commit, so that the user can go on working in it. */
export async function sourceOf(task: BenchTask, base: string, env: Env, pinned?: string): Promise<TaskSource> {
  const named = resolve(base, withHome(task.repo));
  if (!statSync(named, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ToolkitError(`The repo of the task "${task.name}" is not a folder: ${named}`, {
      next: 'Give a path on this machine. A relative one starts at the task file.',
    });
  }
  const path = realpathSync(named);
  const gitDir = gitDirOf(path);
  if (!gitDir) {
    if (task.ref === undefined) return { path, isGit: false, version: await digestOfFolder(path) };
    throw new ToolkitError(`The task "${task.name}" has a ref, and ${path} is not the top of a git repository.`, {
      next: 'Remove ref, or set repo to the top of the repository.',
    });
  }
  const ref = pinned ?? task.ref ?? 'HEAD';
  const git = findGit(env);
  if (!git) throw new ToolkitError('git is not on PATH.', { next: 'Install git, which makes the copies.' });
  const found = await runGit(git, gitDir, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]);
  if (!found.failed) return { path, isGit: true, version: found.stdout.toString().trim() };
  throw new ToolkitError(`git finds no commit "${ref}" in ${path}: ${found.stderr || found.code}`, {
    next: `Check the repo and ref of the task "${task.name}".`,
  });
}

async function digestOfFolder(folder: string): Promise<string> {
  const lines: string[] = [];
  for (const entry of listBelow(folder)) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) lines.push(`${relative(folder, path)} ${(await digestOfFile(path)).sha256}`);
    if (entry.isSymbolicLink()) lines.push(`${relative(folder, path)} -> ${readlinkSync(path)}`);
  }
  return digestOf(lines.sort().join('\n')).sha256;
}
