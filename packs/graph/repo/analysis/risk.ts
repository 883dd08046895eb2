import { compare, counted, grouped } from '../../../../core/kernel/text.ts';
import { sum } from '../../../../core/sum.ts';
import { byScore } from '../figures.ts';
import { codeSpan } from '../output/names.ts';
import type { Analysis, AnalyzedFile, Risk } from '../receipts/analysis.ts';
import type { FileKind, RiskReason } from '../receipts/common.ts';
import { partnersIn } from './coupling.ts';

/** McCabe's limit: a function above it is complex. */
export const COMPLEX = 10;
const LARGE_LINES = 500;
export const OFTEN = 5;
/** A fault in a test or a document does less harm. */
const WEIGHT: Record<FileKind, number> = { source: 1, test: 0.3, docs: 0.3, generated: 0.1 };

/** A reason that applies, or something falsy. `text` is Markdown, with names in code spans. */
export type RiskSignal = false | undefined | [code: string, points: number, text: string];

/** Weighs signals by the kind of file, weightiest first. A secret is as bad in any. */
export function scored(path: string, kind: FileKind, signals: readonly RiskSignal[]): Risk {
  const reasons = signals
    .flatMap((signal): RiskReason[] => {
      if (!signal) return [];
      const [code, points, text] = signal;
      return [{ code, points: Math.ceil(points * (code === 'secret' ? 1 : WEIGHT[kind])), text }];
    })
    .sort((a, b) => b.points - a.points || compare(a.code, b.code));
  return { path, score: sum(reasons, ({ points }) => points), reasons };
}

/** Commits times complexity: code that is hard to follow matters where it keeps changing. */
export function hotspotsOf(files: readonly AnalyzedFile[]): NonNullable<Analysis['hotspots']> {
  return files
    .flatMap(({ path, kind, churn, complexity }) =>
      kind === 'source' && churn && churn.commits > 1 && complexity?.total
        ? { path, commits: churn.commits, complexity: complexity.total, score: churn.commits * complexity.total }
        : [],
    )
    .sort(byScore);
}

export function isHot({ commits, complexity }: { commits: number; complexity: number }): boolean {
  return commits >= OFTEN && complexity > COMPLEX;
}

type Evidence = Pick<Analysis, 'files' | 'hotspots' | 'coupling' | 'highEntropy'>;

export function risksOf(
  { files, hotspots = [], coupling = [], highEntropy }: Evidence,
  secrets: ReadonlySet<string>,
): Risk[] {
  const heat = new Map(hotspots.filter(isHot).map((hotspot) => [hotspot.path, hotspot]));
  const entropy = new Map(highEntropy.map(({ path, bitsPerByte }) => [path, bitsPerByte]));
  const sources = new Set(files.filter(({ kind }) => kind === 'source').map(({ path }) => path));
  // A file is meant to change with its tests and its manual.
  const partners = partnersIn(coupling.filter(({ paths }) => paths.every((path) => sources.has(path))));

  const signalsOf = ({ path, kind, code = 0, complexity, churn }: AnalyzedFile): RiskSignal[] => {
    const secret: RiskSignal = secrets.has(path) && ['secret', 60, 'looks like it holds a secret'];
    if (kind === 'generated') return [secret];
    const hot = heat.get(path);
    const worst = complexity?.functions.find((each) => each.complexity === complexity.max);
    const tied = partners.get(path) ?? [];
    return [
      secret,
      hot && [
        'hotspot',
        40 * Math.sqrt(hot.score / (hotspots[0]?.score ?? 1)),
        `hotspot: ${counted(hot.commits, 'commit')}, complexity ${grouped(hot.complexity)}`,
      ],
      !hot &&
        churn &&
        churn.commits >= OFTEN && [
          'churn',
          Math.min(10, churn.commits / OFTEN),
          `changed in ${counted(churn.commits, 'commit')}`,
        ],
      worst &&
        worst.complexity > COMPLEX && [
          'complex-function',
          Math.min(30, worst.complexity / 2),
          `${codeSpan(worst.name)} at line ${worst.startLine} has complexity ${worst.complexity}`,
        ],
      code > LARGE_LINES && ['large', Math.min(15, code / 100), `${grouped(code)} lines of code`],
      tied[0] !== undefined && [
        'coupled',
        Math.min(10, 3 * tied.length),
        `changes with ${codeSpan(tied[0])}${tied.length > 1 ? ` and ${tied.length - 1} more` : ''}`,
      ],
      entropy.has(path) && ['high-entropy', 20, `high entropy: ${entropy.get(path)} bits per byte`],
    ];
  };
  return files
    .map((file) => scored(file.path, file.kind, signalsOf(file)))
    .filter(({ score }) => score > 0)
    .sort(byScore);
}
