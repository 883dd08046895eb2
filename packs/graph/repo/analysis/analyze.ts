import { roleOf } from '../../files/role.ts';
import { languageOf } from '../../syntax/languages/registry.ts';
import { capabilitiesOf } from '../capabilities.ts';
import { greatest } from '../figures.ts';
import { type GitHistory, type HistoryOrLack, readHistory } from '../git/history.ts';
import { type Scan, scan, totalsOf, type Visitor, warningAbout } from '../inventory/scan.ts';
import { jobOf, type RepoJob, type RepoOptions } from '../options.ts';
import { jsonText } from '../output/marks.ts';
import { outputFile } from '../output/write.ts';
import type { Analysis, AnalyzedFile, FileComplexity } from '../receipts/analysis.ts';
import type { FileKind, Warning } from '../receipts/common.ts';
import { couplingOf } from './coupling.ts';
import { highEntropyOf } from './entropy.ts';
import { hotspotsOf, risksOf } from './risk.ts';

export interface AnalyzeOptions extends RepoOptions {
  /** A file for the receipt. */
  out?: string;
}

/** Complexity, entropy, churn, hotspots and coupling, and the risks that they add up to. */
export async function repoAnalyze(options: AnalyzeOptions): Promise<Analysis> {
  const job = jobOf(options);
  const output = outputFile(job);
  const { analysis } = await analyze(job, output?.within);
  output?.write(jsonText(analysis));
  return analysis;
}

/** Absent without a grammar, and where the parser gave up. */
export async function complexityOf(
  { vendored }: RepoJob,
  path: string,
  text: string,
): Promise<FileComplexity | undefined> {
  if (!vendored || !languageOf(path)) return undefined;
  const { parseComplexity } = await import('../../syntax/parsers.ts');
  const { total, partial, functions = [] } = (await parseComplexity(path, text, vendored)) ?? {};
  if (total === undefined) return undefined;
  return { total, max: greatest(functions, ({ complexity }) => complexity), ...(partial && { partial }), functions };
}

export async function analyze(
  job: RepoJob,
  output?: string,
  ...visitors: Visitor[]
): Promise<{ analysis: Analysis; scanned: Scan; past: HistoryOrLack }> {
  const past = await readHistory(job);
  const { history } = past;
  const files: AnalyzedFile[] = [];
  const highEntropy: Analysis['highEntropy'] = [];
  const measure: Visitor = async (file, text) => {
    const { path, language, kind, code } = file;
    const isOurs = kind !== 'generated';
    const complexity = isOurs && text !== undefined ? await complexityOf(job, path, text) : undefined;
    const churn = history && (history.churn.get(path) ?? { commits: 0, added: 0, deleted: 0 });
    files.push({
      path,
      language,
      kind,
      ...(code !== undefined && { code }),
      ...(complexity && { complexity }),
      ...(churn && { churn }),
    });
    const bitsPerByte = isOurs ? highEntropyOf(job.root, file, text) : undefined;
    if (bitsPerByte) highEntropy.push({ path, bitsPerByte });
  };
  const scanned = await scan(job, output, measure, ...visitors);

  const written = new Set(files.filter(({ kind }) => kind !== 'generated').map(({ path }) => path));
  const evidence = {
    highEntropy,
    ...(history && { history: history.window }),
    ...(history && job.vendored && { hotspots: hotspotsOf(files) }),
    ...(history && { coupling: couplingOf(history, (path) => written.has(path)) }),
    files,
  };
  const secrets = new Set(scanned.files.filter(({ flag }) => flag === 'secret').map(({ path }) => path));
  const { capabilities, warnings } = capabilitiesOf(job, past.lack);
  const analysis: Analysis = {
    schemaVersion: 1,
    receipt: 'analysis',
    capabilities,
    warnings: [...warnings, ...limitWarnings(history), ...scanned.warnings, ...syntaxWarnings(job, files)],
    scope: job.scope,
    totals: totalsOf(scanned.files),
    risks: risksOf(evidence, secrets),
    ...evidence,
    excluded: scanned.excluded,
  };
  return { analysis, scanned, past };
}

export function limitWarnings(history: GitHistory | undefined): Warning[] {
  if (history?.window.stoppedAt !== 'limit') return [];
  const { limit, oldest = '' } = history.window;
  return [
    { code: 'history-limited', message: `History stops at ${oldest.slice(0, 12)}, at the limit of ${limit} commits.` },
  ];
}

/** About each file whose complexity is absent or in doubt. */
export function syntaxWarnings(
  { vendored }: RepoJob,
  files: readonly { path: string; kind: FileKind; complexity?: { partial?: string } }[],
): Warning[] {
  if (!vendored) return [];
  const unparsed = files.filter(
    ({ path, kind, complexity }) => kind !== 'generated' && !complexity && languageOf(path),
  );
  const damaged = files.filter(({ complexity }) => complexity?.partial);
  const foreign = files.filter(({ path, kind }) => kind === 'source' && roleOf(path) === 'source' && !languageOf(path));
  return [
    ...warningAbout(unparsed, 'unparsed', 'could not be parsed, and has no complexity'),
    ...warningAbout(damaged, 'syntax-errors', 'has syntax that its grammar lacks, so its complexity may be off'),
    ...warningAbout(foreign, 'no-grammar', 'is in a language with no grammar here, and has no complexity'),
  ];
}
