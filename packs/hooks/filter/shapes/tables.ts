import { isError } from '../error-lines.ts';
import { type Filter, rewritingRuns } from '../filter.ts';

const PADDING = / (?<=\S ) +/g;
const HAS_GAP = /\S {2,}\S/;
const BORDERED = /^ {0,8}[|│┃]/;
const RULE = /^ {0,8}[+|├┌└┣┏┗┡╞][-=+:|─━═┼┬┴┤┐┘╋┳┻┫┓┛╇┩╪╡ ]{8,}$/;
/** Aligned code is not a table. */
const CODE = /^\t|[;{,\\]$| = |\/\/|^ *\d* *\| /;

function styleOf(line: string): 'bordered' | 'aligned' | undefined {
  if (line.length < 16 || line.length > 1000) return undefined;
  if (RULE.test(line) || (BORDERED.test(line) && /[|│┃]$/.test(line))) return 'bordered';
  return HAS_GAP.test(line) && !CODE.test(line) ? 'aligned' : undefined;
}

/** Without its padding, a row with an empty cell would have the later ones in the wrong columns. */
function squeezeAligned(run: readonly string[]): string[] {
  const cells = run.map((row) => (row.trimEnd().match(PADDING)?.length ?? 0) + 1);
  const most = cells.reduce((a, b) => Math.max(a, b));
  if (cells.indexOf(most) === cells.lastIndexOf(most)) return [...run];
  const lastColumn = run[cells.indexOf(most)]?.trimEnd().lastIndexOf('  ') ?? 0;
  return run.map((row, at) => {
    const isWhole = cells[at] === most || (cells[at] === most - 1 && row.trimEnd().length <= lastColumn);
    return isWhole && !isError(row) ? row.trimEnd().replace(PADDING, '  ') : row;
  });
}

function squeezeBordered(run: readonly string[]): string[] {
  return run.filter((row) => !RULE.test(row)).map((row) => (isError(row) ? row : row.replace(PADDING, ' ')));
}

export const tables: Filter = {
  name: 'tables',
  summary: "a table's padding and rules; each cell stays",
  reads: ['output'],
  apply: (lines) =>
    rewritingRuns(lines, { noun: 'row padding', fewest: 4 }, styleOf, (run) => ({
      lines: styleOf(run[0] ?? '') === 'bordered' ? squeezeBordered(run) : squeezeAligned(run),
      count: run.length,
    })),
};
