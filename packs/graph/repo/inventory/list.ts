import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { pathWithin } from '../../../../core/system/files/paths.ts';
import { listIfPresent } from '../../../../core/system/files/read.ts';
import { projectRoot } from '../../../../core/system/project.ts';
import { scopeOf } from '../../answers/scope.ts';
import { byPath } from '../../files/order.ts';
import type { SkipReason } from '../../files/skip.ts';
import { statOf, type WalkEntry, walk } from '../../files/walk.ts';
import type { RepoJob } from '../options.ts';
import type { Exclusion } from '../receipts/common.ts';
import { withTracked } from './tracked.ts';

export interface Listed {
  path: string;
  stat: Stats;
  /** What its name says. */
  skip: SkipReason | undefined;
}

/** The files in scope, by path, and what is not in the inventory. `output` is a path from the root. */
export async function listFiles(job: RepoJob, output?: string): Promise<{ listed: Listed[]; excluded: Exclusion[] }> {
  const isInScope = scopeOf(job.root, job.scope);
  const listed: Listed[] = [];
  // Whether or not it exists yet, so that a first run and a second give the same bytes.
  const excluded: Exclusion[] = output ? [{ path: output, reason: 'output' }] : [];
  const walked = await entriesOf(job.root);
  for (const entry of job.seesTracked ? await withTracked(job.root, walked) : walked) {
    const { path, skip } = entry;
    if (!isInScope(path) || (output && isOutput(job.root, path, output))) continue;
    const stat = skip ? statOf(join(job.root, path)) : entry.stat;
    if (skip === 'ignored' || skip === 'link') excluded.push({ path, reason: skip });
    else if (stat?.isFile()) listed.push({ path, stat, skip });
    else if (skip === 'nested repository') excluded.push({ path, reason: 'nested-repository' });
    else excluded.push({ path, reason: skip === 'generated' ? skip : 'unreadable' });
  }
  return { listed: listed.sort(byPath), excluded: excluded.sort(byPath) };
}

/** A folder of a checkout obeys the ignore files above it, unless they leave the folder itself out. */
async function entriesOf(root: string): Promise<WalkEntry[]> {
  const checkout = projectRoot(root);
  const under = pathWithin(checkout, root);
  const inside = under ? (await walk(checkout, { under })).filter(({ path }) => path !== `${under}/`) : [];
  return under && inside.length > 0
    ? inside.map((entry) => ({ ...entry, path: entry.path.slice(under.length + 1) }))
    : walk(root);
}

/** The output, or an ignored folder that was made only to hold it. */
function isOutput(root: string, path: string, output: string): boolean {
  if (path === output || (output.endsWith('/') && path.startsWith(output))) return true;
  if (!path.endsWith('/') || !output.startsWith(path)) return false;
  const [next = ''] = output.slice(path.length).split(/(?<=\/)/);
  const names = listIfPresent(join(root, path));
  return (
    names.length === 0 ||
    (names.length === 1 && names[0] === next.replace(/\/$/, '') && isOutput(root, path + next, output))
  );
}
