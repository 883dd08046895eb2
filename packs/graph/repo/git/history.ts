import type { MissingCapability } from '../capabilities.ts';
import type { RepoJob } from '../options.ts';
import type { Churn } from '../receipts/analysis.ts';
import type { HistoryWindow } from '../receipts/common.ts';
import { changesIn } from './diff.ts';
import { GitError, Repository } from './repository.ts';

/** Files go by their newest name. */
export interface GitHistory {
  window: HistoryWindow;
  churn: ReadonlyMap<string, Churn>;
  /** The paths of each commit. */
  commits: readonly (readonly string[])[];
}

export type HistoryOrLack =
  { history: GitHistory; lack?: undefined } | { history?: undefined; lack: MissingCapability };

/** Counting lines is most of the work. Without `withLines`, `added` and `deleted` stay 0. */
export async function readHistory(job: RepoJob, { from = 'HEAD', withLines = true } = {}): Promise<HistoryOrLack> {
  if (!job.git) return { lack: { status: 'skipped', reason: 'no-git-flag' } };
  try {
    const repository = await Repository.open(job.root);
    // Its oldest commit seems to add every file.
    if (repository.isShallow) throw new GitError('shallow-clone');
    const newest = await repository.commitOf(from);
    if (!newest) throw new GitError('no-commits');
    return { history: await historyFrom(repository, newest, job.maxCommits, withLines) };
  } catch (error) {
    if (error instanceof GitError) return { lack: { status: 'unavailable', reason: error.reason } };
    throw error;
  }
}

async function historyFrom(
  repository: Repository,
  newest: string,
  limit: number,
  withLines: boolean,
): Promise<GitHistory> {
  // Any order but git's default would walk all of history first.
  const list = ['rev-list', '--no-merges', `--max-count=${Math.min(limit + 1, 2 ** 31 - 1)}`, newest];
  const found = (await repository.text([...list, ...repository.pathspec])).split('\n').filter(Boolean);
  const ids = found.slice(0, limit);

  const churn = new Map<string, Churn>();
  const commits: string[][] = [];
  /** What an old name became. `undefined` marks a name that then belonged to another file, now gone. */
  const became = new Map<string, string | undefined>();
  for (const changes of await changesIn(repository, ids, withLines)) {
    const named = changes.map((change) => {
      const path = change.after?.path;
      return { ...change, now: path !== undefined && became.has(path) ? became.get(path) : path };
    });
    for (const { after, similarity } of named) if (after && similarity !== undefined) became.set(after.path, undefined);
    for (const { before, now, similarity } of named)
      if (before && similarity !== undefined) became.set(before.path, now);
    for (const { now, lines } of named) {
      if (now === undefined) continue;
      const { commits: times = 0, added = 0, deleted = 0 } = churn.get(now) ?? {};
      churn.set(now, {
        commits: times + 1,
        added: added + (lines?.added ?? 0),
        deleted: deleted + (lines?.deleted ?? 0),
      });
    }
    commits.push(named.flatMap(({ now }) => now ?? []));
  }
  const stoppedAt = found.length > limit ? 'limit' : 'first-commit';
  return { window: { commits: ids.length, limit, newest, oldest: ids.at(-1), stoppedAt }, churn, commits };
}
