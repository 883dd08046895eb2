import { gapMark, type LineFilter, rewritingRuns } from '../filter.ts';

/** As gcc and clang print it, with the flag that names its kind. */
const WARNING = /^\S+:\d+:\d+: warning: .*(\[-W[\w=+-]+\])$/;
const GUTTER = /^ {0,8}(?:\d+ |\+{3} )? *\|/;
const CARETS = /^ +\| [ ~^]+$/;
const IN_FULL = 2;
const NOUN = 'quoted source line';

export const warnings: LineFilter = {
  name: 'warnings',
  summary: 'the quoted source under a kind of warning that has been shown twice; each message and place stays',
  reads: ['output'],
  apply(lines) {
    const seen = new Map<string, number>();
    return rewritingRuns(
      lines,
      { noun: NOUN, fewest: 2 },
      (line) => GUTTER.test(line),
      (run, start) => {
        const kind = WARNING.exec(lines[start - 1] ?? '')?.[1];
        // More than a line and its carets is a label or a fix, which the file does not hold.
        if (kind === undefined || run.length > 2 || !CARETS.test(run[1] ?? '')) return undefined;
        const times = (seen.get(kind) ?? 0) + 1;
        seen.set(kind, times);
        return times > IN_FULL ? { lines: [`    ${gapMark({ [NOUN]: 1 })}`], count: 1 } : undefined;
      },
    );
  },
};
