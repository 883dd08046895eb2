import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readIfPresent } from '../../../core/system/files/read.ts';
import { commonDirOf } from '../../../core/system/git/folders.ts';
import { parentsOf } from '../../../core/system/project.ts';

/** How far to follow remotes that are folders on this machine: a clone may have been made from another clone. */
const MAX_HOPS = 4;

/**
 * The names by which a project is known, the most portable first: its remote, or without one its path, and the identity
 * of its `.git` folder, which outlives a move and a renamed remote. Worktrees and clones share at least one.
 * It reads git's files, since starting git would cost a hook more than all else.
 */
export function projectKeys(root: string, hops = 0): string[] {
  const gitDir = commonDirOf(root) ?? (isBare(root) ? root : undefined);
  if (!gitDir) return [`path:${root}`];
  const path = `path:${basename(gitDir) === '.git' ? dirname(gitDir) : gitDir}`;
  const { ino, birthtimeNs } = statSync(gitDir, { bigint: true });
  const identity = birthtimeNs > 0n ? `git:${ino}-${birthtimeNs}` : path;
  const url = remoteOf(readIfPresent(join(gitDir, 'config'))?.toString() ?? '');
  if (!url) return [...new Set([path, identity])];
  const remote = /^(?!file:)(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?|(?:[^/@]+@)?([^/:\\]{2,}):)(.*)$/i.exec(url);
  if (remote) {
    const name = (remote[3] ?? '').replace(/^\/+/, '').replace(/(?:\.git)?\/*$/, '');
    return [`remote:${remote[1] ?? remote[2]}/${name}`.toLowerCase(), identity];
  }
  const source = resolve(root, url.replace(/^file:\/\//, ''));
  const inherited =
    hops < MAX_HOPS && existsSync(source) ? projectKeys(realpathSync(source), hops + 1) : [`path:${source}`];
  return [...new Set([...inherited, identity])];
}

/** Outside git nothing marks a project's top, so a folder also sees the notes of those that hold it. By key, the folder. */
export function parentKeys(root: string): Map<string, string> {
  return new Map(commonDirOf(root) || isBare(root) ? [] : parentsOf(root).map((folder) => [`path:${folder}`, folder]));
}

function isBare(root: string): boolean {
  return existsSync(join(root, 'HEAD')) && existsSync(join(root, 'objects'));
}

/** The URL of `origin`, or else of the first remote. */
function remoteOf(config: string): string | undefined {
  const remotes = config.split(/^\s*\[/m).filter((section) => section.startsWith('remote '));
  const chosen = remotes.find((section) => section.startsWith('remote "origin"')) ?? remotes[0];
  return /^\s*url\s*=\s*"?(.*?)"?\s*$/im.exec(chosen ?? '')?.[1];
}
