import { scopeOf } from '../../answers/scope.ts';
import { byPath } from '../../files/order.ts';
import { complexityOf } from '../analysis/analyze.ts';
import { forEachText } from '../git/blobs.ts';
import { changesBetween, type FileDiff, type FileVersion } from '../git/diff.ts';
import type { Repository } from '../git/repository.ts';
import { describe, looksSecret } from '../inventory/describe.ts';
import type { RepoJob } from '../options.ts';
import type { FileComplexity } from '../receipts/analysis.ts';
import type { ChangedFile } from '../receipts/cockpit.ts';

/** What one version of a file holds. */
interface Reading {
  description: ReturnType<typeof describe>;
  isSecret: boolean;
  complexity?: FileComplexity;
}

const TYPES: Record<string, ChangedFile['type']> = { '120000': 'link', '160000': 'submodule' };
const ABSENT: FileComplexity = { total: 0, max: 0, functions: [] };

/** Each file that differs between two commits, read from git and not from the checkout. */
export async function changesOf(
  job: RepoJob,
  repository: Repository,
  from: string,
  to: string,
): Promise<ChangedFile[]> {
  const isInScope = scopeOf(job.root, job.scope);
  const versionsOf = ({ before, after }: FileDiff): FileVersion[] => [before ?? [], after ?? []].flat();
  const differences = (await changesBetween(repository, from, to)).filter((each) =>
    versionsOf(each).some(({ path }) => isInScope(path)),
  );

  const readings = new Map<FileVersion, Reading>();
  const read = async (version: FileVersion, text?: string): Promise<void> => {
    const { path } = version;
    const description = describe(path, text, job.moduleDepth);
    const complexity =
      text === undefined || description.kind === 'generated' ? undefined : await complexityOf(job, path, text);
    readings.set(version, { description, isSecret: looksSecret(path, text), complexity });
  };
  const versions = differences.flatMap(versionsOf);
  for (const version of versions) await read(version);
  const byObject = Map.groupBy(
    versions.filter(({ mode }) => !(mode in TYPES)),
    ({ object }) => object,
  );
  await forEachText(repository, [...byObject.keys()], async (object, text) => {
    for (const version of byObject.get(object) ?? []) await read(version, text);
  });
  return differences.map((difference) => changeFrom(difference, readings)).sort(byPath);
}

function changeFrom(
  { before, after, similarity, lines }: FileDiff,
  readings: ReadonlyMap<FileVersion, Reading>,
): ChangedFile {
  const latest = (after ?? before) as FileVersion;
  const [old, now] = [before && readings.get(before), after && readings.get(after)];
  const { path, ...description } = (readings.get(latest) as Reading).description;
  const type = TYPES[latest.mode] ?? (lines ? 'text' : 'binary');
  const [was, is] = [old ? old.complexity : ABSENT, now ? now.complexity : ABSENT];
  const isRename = before !== undefined && similarity !== undefined;
  const isRetyped = before && after && TYPES[before.mode] !== TYPES[after.mode];
  return {
    path,
    status: !before ? 'added' : !after ? 'deleted' : isRename ? 'renamed' : isRetyped ? 'type-changed' : 'modified',
    ...(isRename && { from: before.path, similarity: similarity / 100 }),
    type,
    ...description,
    ...(type === 'text' && lines),
    ...(before && after && before.mode !== after.mode && { mode: { before: before.mode, after: after.mode } }),
    ...(now?.isSecret && { secret: old?.isSecret ? 'known' : 'new' }),
    ...(was &&
      is && {
        complexity: {
          before: was.total,
          after: is.total,
          ...(is.partial && { partial: is.partial }),
          risen: risen(was, is),
        },
      }),
  };
}

/** Functions that gained decisions, most complex first. A new one had 0. */
function risen(was: FileComplexity, is: FileComplexity): NonNullable<ChangedFile['complexity']>['risen'] {
  const earlier = new Map(was.functions.map(({ name, complexity }) => [name, complexity]));
  return is.functions
    .map(({ name, startLine, complexity }) => ({ name, startLine, before: earlier.get(name) ?? 0, after: complexity }))
    .filter(({ before, after }) => after > Math.max(1, before))
    .sort((a, b) => b.after - a.after);
}
