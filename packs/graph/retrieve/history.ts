import { join } from 'node:path';
import { keepFresh } from '../../../core/system/files/fresh.ts';
import { gitDirOf } from '../../../core/system/git/folders.ts';

/** How much each path has changed of late: each commit counts 1, and less as it gets older. */
export type RecentChanges = ReadonlyMap<string, number>;

const COMMITS = 300;
const HALF_LIFE_COMMITS = 100;
/** A commit that touches more is a bulk change, and says nothing of where the work is. */
const MAX_FILES = 20;
const TIMEOUT_MS = 1500;

/** Read again when HEAD moves. Without git, or outside a checkout, it is empty. */
export function historyOf(root: string): () => Promise<RecentChanges> {
  const gitDir = gitDirOf(root);
  if (!gitDir) return async () => new Map();
  return keepFresh([join(gitDir, 'HEAD'), join(gitDir, 'logs', 'HEAD')], () => readHistory(gitDir));
}

async function readHistory(gitDir: string): Promise<RecentChanges> {
  const { findGit, runGit } = await import('../../../core/system/git/run.ts');
  const git = findGit(process.env);
  if (!git) return new Map();
  // With these options `log` starts no program that a repository's config names.
  const quiet = ['--no-show-signature', '--no-renames', '--no-ext-diff', '--no-merges'];
  const args = ['log', `-${COMMITS}`, ...quiet, '--name-only', '-z', '--format=%x01'];
  const { stdout } = await runGit(git, gitDir, args, { timeoutMs: TIMEOUT_MS });
  const history = new Map<string, number>();
  for (const [age, commit] of stdout.toString().split('\x01').entries()) {
    const paths = commit.split(/\0\n?/).filter(Boolean);
    if (paths.length > MAX_FILES) continue;
    for (const path of paths) history.set(path, (history.get(path) ?? 0) + 0.5 ** (age / HALF_LIFE_COMMITS));
  }
  return history;
}
