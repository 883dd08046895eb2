import { dropping, type Filter, rewritingRuns } from '../filter.ts';

/** Hints on how to go on with a merge or a rebase are not among these. */
const STATUS_HINT = /^ {2}\(use "git (?:add|restore|rm|checkout|reset|push|pull)[ /"](?!.*to mark resolution)/;
const TRANSFER =
  /^(?:remote: *$|(?:remote: )?(?:(?:Enumerating|Counting|Compressing|Writing|Receiving|Unpacking) objects: |Resolving deltas: |Delta compression using |Total \d+ \(delta ))/;
const COMMIT = /^commit [0-9a-f]{7,64}\b/;
const STAT_ROW = /^ (\S(?:.{0,300}?\S)?) +\| +(\d+|Bin .*)(?: [+-]*)?$/;

export const gitChatter: Filter = {
  name: 'git-chatter',
  summary: "git status's hints, and the object counts of push, fetch and clone",
  reads: ['output', 'status'],
  apply: (lines) => dropping(lines, 'git notice', (line) => STATUS_HINT.test(line) || TRANSFER.test(line)),
};

export const gitLog: Filter = {
  name: 'git-log',
  summary: "git log's blank lines, and an author who is the same as above",
  reads: ['output', 'status'],
  apply(lines) {
    let inLog = false;
    let author: string | undefined;
    const isFiller = (line: string, at: number): boolean => {
      if (COMMIT.test(line)) inLog = /^(?:Author|Merge): /.test(lines[at + 1] ?? '');
      else if (!inLog) return false;
      else if (line.startsWith('Author: ')) {
        if (line === author) return true;
        author = line;
      } else if (line.trim() === '') return at < lines.length - 1;
      else inLog = /^(?: |Date: |Merge: )/.test(line);
      return false;
    };
    return dropping(lines, 'blank or same-author line', isFiller, 6);
  },
};

export const diffStat: Filter = {
  name: 'diff-stat',
  summary: 'the padding and bars of a diffstat; each path and count stays',
  reads: ['output', 'status'],
  apply: (lines) =>
    rewritingRuns(
      lines,
      { noun: 'diffstat bar', fewest: 4 },
      (line) => line.length < 400 && line.startsWith(' ') && line.includes(' | ') && STAT_ROW.test(line),
      (run) => ({ lines: run.map((row) => row.replace(STAT_ROW, ' $1 | $2')), count: run.length }),
    ),
};
