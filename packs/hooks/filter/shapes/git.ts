import { dropping, type LineFilter, rewritingRuns } from '../filter.ts';

/** Hints on how to go on with a merge or a rebase are not among these. */
const STATUS_HINT = /^ {2}\(use "git (?:add|restore|rm|checkout|reset|push|pull)[ /"](?!.*to mark resolution).*\)$/;
/** A count that never reached its end says where a transfer stopped. */
const TRANSFER =
  /^(?:remote: )?(?:(?:(?:Enumerating|Counting|Compressing|Writing|Receiving|Unpacking) objects|Resolving deltas): [^\r]*, (?:done|completed with \d+ local objects?)\.|Delta compression using up to \d+ threads\.?|Total \d+ \(delta \d+\), reused [\w (),-]+) *$/;
const STAT_ROW = /^ (\S(?:.{0,300}?\S)?) +\| +(\d+(?: [+-]*)?|Bin.*)$/;
const STAT_TOTAL = /^ \d+ files? changed/;

export const gitChatter: LineFilter = {
  name: 'git-chatter',
  summary: "git status's hints, and the object counts of a push, fetch or clone that finished",
  reads: ['output', 'status'],
  apply: (lines) => dropping(lines, 'git notice', (line) => STATUS_HINT.test(line) || TRANSFER.test(line)),
};

export const diffStat: LineFilter = {
  name: 'diff-stat',
  summary: "a diffstat's padding; each path, count and bar stays",
  reads: ['output', 'status'],
  apply: (lines) =>
    rewritingRuns(
      lines,
      { noun: 'row padding', fewest: 4 },
      (line) => line.length < 400 && line.startsWith(' ') && line.includes(' | ') && STAT_ROW.test(line),
      (run, start) =>
        STAT_TOTAL.test(lines[start + run.length] ?? '')
          ? { lines: run.map((row) => row.replace(STAT_ROW, ' $1 | $2')), count: run.length }
          : undefined,
    ),
};
