import type { Repository } from './repository.ts';

/** One side of a change. */
export interface FileVersion {
  path: string;
  mode: string;
  object: string;
}

export interface FileDiff {
  /** Absent for an added file. */
  before?: FileVersion;
  /** Absent for a deleted file. */
  after?: FileVersion;
  /** Of a rename, in percent. */
  similarity?: number;
  /** Absent for a binary file, and where lines were not asked for. */
  lines?: { added: number; deleted: number };
}

const DIFF = [
  'diff-tree',
  '-r',
  '-z',
  '--raw',
  '--root',
  '--no-abbrev',
  '--no-ext-diff',
  '--no-textconv',
  '--ignore-submodules=none',
  '--diff-algorithm=myers',
  '--find-renames=50%',
  '-l5000',
];

/** What each commit changed, in their order. A commit that changed nothing below the root has no entry. */
export async function changesIn(
  repository: Repository,
  commits: readonly string[],
  withLines: boolean,
): Promise<FileDiff[][]> {
  const args = [...DIFF, ...(withLines ? ['--numstat'] : []), '--stdin', ...repository.pathspec];
  const output = await repository.text(args, commits.map((commit) => `${commit}\n`).join(''));
  return parse(output, repository.prefix).slice(1);
}

export async function changesBetween(repository: Repository, from: string, to: string): Promise<FileDiff[]> {
  const output = await repository.text([...DIFF, '--numstat', from, to, ...repository.pathspec]);
  return parse(output, repository.prefix).flat();
}

/** For each commit git gives its id, a record for each file, and then their line counts in the same order. */
function parse(output: string, prefix: string): FileDiff[][] {
  const fields = output.split('\0').values();
  const nextPath = (): string => (fields.next().value ?? '').slice(prefix.length);
  let current: FileDiff[] = [];
  let counted = 0;
  const all = [current];
  for (const field of fields) {
    if (field.startsWith(':')) {
      const [oldMode = '', newMode = '', oldObject = '', newObject = '', status = ''] = field.slice(1).split(' ');
      const from = nextPath();
      const isRename = status.startsWith('R');
      current.push({
        before: status === 'A' ? undefined : { path: from, mode: oldMode, object: oldObject },
        after: status === 'D' ? undefined : { path: isRename ? nextPath() : from, mode: newMode, object: newObject },
        similarity: isRename ? Number(status.slice(1)) : undefined,
      });
    } else if (field.includes('\t')) {
      const [added, deleted] = field.split('\t');
      const difference = current[counted++];
      if (difference && added !== '-') difference.lines = { added: Number(added), deleted: Number(deleted) };
      // The two paths of a rename follow in fields of their own.
      if (difference?.similarity !== undefined) for (let path = 0; path < 2; path++) fields.next();
    } else if (field !== '') {
      current = [];
      counted = 0;
      all.push(current);
    }
  }
  return all;
}
