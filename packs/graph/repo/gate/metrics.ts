import { sum } from '../../../../core/sum.ts';
import { roleOf } from '../../files/role.ts';
import { languageOf } from '../../syntax/languages/registry.ts';
import { analyze } from '../analysis/analyze.ts';
import { COMPLEX, isHot } from '../analysis/risk.ts';
import { greatest, rounded } from '../figures.ts';
import type { RepoJob } from '../options.ts';
import type { Analysis, AnalyzedFile } from '../receipts/analysis.ts';
import type { InventoryFile } from '../receipts/inventory.ts';

type File = AnalyzedFile & InventoryFile;

/** What metrics are taken from. Generated files count only where secrets do. */
export interface MetricInputs {
  analysis: Analysis;
  files: File[];
  secrets: number;
}

/** One value of a metric. It is `undefined` where it could not be measured. */
export interface MetricValue {
  path?: string;
  function?: string;
  line?: number;
  value: number | undefined;
}

export interface Metric {
  /** What it is a metric of. A baseline keeps those of the repository and of files. */
  of: 'repository' | 'file' | 'function';
  worse: 'higher' | 'lower';
  /** The capabilities without which it is missing. */
  needs: readonly (keyof Analysis['capabilities'])[];
  read(inputs: MetricInputs): MetricValue[];
}

export async function metricInputsOf(job: RepoJob, output?: string): Promise<MetricInputs> {
  // Tracked files count, or a change could hide one from the gate by ignoring it. Bundles, which go to a model, obey the ignore files.
  const { analysis, scanned } = await analyze({ ...job, seesTracked: true }, output);
  const all = scanned.files.map((file, at): File => ({ ...analysis.files[at], ...file }));
  return {
    analysis,
    files: all.filter(({ kind }) => kind !== 'generated'),
    secrets: all.filter(({ flag }) => flag === 'secret').length,
  };
}

const isAny = (): boolean => true;
const isText = ({ flag, code }: File): boolean => code !== undefined || flag === 'too-large' || flag === 'unreadable';
const hasGrammar = ({ path }: File): boolean => languageOf(path) !== undefined;
const isCode = ({ path }: File): boolean => ['source', 'test', 'example'].includes(roleOf(path));
const ratio = (part: number, whole: number): number | undefined => (whole > 0 ? rounded(part / whole) : undefined);
const codeOf = (files: readonly File[], kind: string): File[] =>
  files.filter((file) => file.kind === kind && isCode(file));
const linesIn = (files: readonly File[]): number => sum(files, ({ code }) => code);

function commentRatio(files: readonly File[]): number | undefined {
  const comments = sum(files, ({ comment }) => comment);
  return ratio(comments, linesIn(files));
}

function ofRepository(value: (inputs: MetricInputs) => number | undefined, more: Partial<Metric> = {}): Metric {
  return { of: 'repository', worse: 'higher', needs: [], read: (inputs) => [{ value: value(inputs) }], ...more };
}

/** A figure over all functions of the source. It is missing if any file of it could not be parsed, or there is none. */
function ofSource(value: (complexities: number[]) => number | undefined): Metric {
  return ofRepository(
    ({ files }) => {
      const source = files.filter((file) => file.kind === 'source' && hasGrammar(file));
      if (source.length === 0 || source.some(({ complexity }) => !complexity)) return undefined;
      return value(source.flatMap(({ complexity }) => complexity?.functions.map((each) => each.complexity) ?? []));
    },
    { needs: ['syntax'] },
  );
}

function ofFile(
  applies: (file: File) => boolean,
  value: (file: File) => number | undefined,
  needs: Metric['needs'] = [],
): Metric {
  const read = ({ files }: MetricInputs): MetricValue[] =>
    files.filter(applies).map((file) => ({ path: file.path, value: value(file) }));
  return { of: 'file', worse: 'higher', needs, read };
}

function ofFunction(value: (each: NonNullable<File['complexity']>['functions'][number]) => number): Metric {
  const readingsIn = ({ path, complexity }: File): MetricValue[] =>
    complexity?.functions.map((each) => ({ path, function: each.name, line: each.startLine, value: value(each) })) ?? [
      { path, value: undefined },
    ];
  return {
    of: 'function',
    worse: 'higher',
    needs: ['syntax'],
    read: ({ files }) => files.filter(hasGrammar).flatMap(readingsIn),
  };
}

export const METRICS = {
  files: ofRepository(({ files }) => files.length),
  code: ofRepository(({ files }) => linesIn(files)),
  tokens: ofRepository(({ files }) => sum(files, ({ tokens }) => tokens)),
  secrets: ofRepository(({ secrets }) => secrets),
  high_entropy_files: ofRepository(({ analysis }) => analysis.highEntropy.length),
  test_ratio: ofRepository(({ files }) => ratio(linesIn(codeOf(files, 'test')), linesIn(codeOf(files, 'source'))), {
    worse: 'lower',
  }),
  comment_ratio: ofRepository(({ files }) => commentRatio(codeOf(files, 'source')), { worse: 'lower' }),
  max_complexity: ofSource((all) => greatest(all, Number)),
  mean_complexity: ofSource((all) => ratio(sum(all, Number), all.length)),
  complex_functions: ofSource((all) => all.filter((each) => each > COMPLEX).length),
  hotspots: ofRepository(({ analysis }) => analysis.hotspots?.filter(isHot).length, { needs: ['history', 'syntax'] }),
  coupled_pairs: ofRepository(({ analysis }) => analysis.coupling?.length, { needs: ['history'] }),
  'file.bytes': ofFile(isAny, ({ bytes }) => bytes),
  'file.code': ofFile(isText, ({ code }) => code),
  'file.tokens': ofFile(isText, ({ tokens }) => tokens),
  'file.secret': ofFile(isAny, ({ flag }) =>
    flag === 'too-large' || flag === 'unreadable' ? undefined : Number(flag === 'secret'),
  ),
  'file.complexity': ofFile(hasGrammar, ({ complexity }) => complexity?.total, ['syntax']),
  'file.max_complexity': ofFile(hasGrammar, ({ complexity }) => complexity?.max, ['syntax']),
  'file.commits': ofFile(isAny, ({ churn }) => churn?.commits, ['history']),
  'function.complexity': ofFunction(({ complexity }) => complexity),
  'function.lines': ofFunction(({ startLine, endLine }) => endLine - startLine + 1),
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;

/** The values that could be measured, by path. Those of the repository are under the empty path. */
export function snapshotOf(inputs: MetricInputs): Map<string, Record<string, number>> {
  const snapshot = new Map<string, Record<string, number>>([['', {}]]);
  for (const [name, metric] of Object.entries(METRICS).filter(([, { of }]) => of !== 'function')) {
    for (const { path = '', value } of metric.read(inputs))
      if (value !== undefined) snapshot.set(path, { ...snapshot.get(path), [name]: value });
  }
  return snapshot;
}
