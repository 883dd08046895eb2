import { type Filter, rewritingRuns } from '../filter.ts';

const LONG_ROW = /^([-dlbcps][-rwxsStT]{9})[@+.]? +\d+ (\S+) +(\S+) +([\d.,]+[BKMGT]?) (\S.*| \d.*)$/;
const BRANCH = /^((?:[│| ][ \u00a0]{2} ){0,60})(?:[├└]──|[|`]--) /;

export const longListing: Filter = {
  name: 'long-listing',
  summary: "ls -l's link counts and padding, and an owner that is the same as above",
  reads: ['output', 'status'],
  apply: (lines) =>
    rewritingRuns(
      lines,
      { noun: 'link count', fewest: 4 },
      (line) => LONG_ROW.test(line),
      (run) => {
        const rows: string[] = [];
        let owner = '';
        for (const row of run) {
          const [, mode, user, group, size, rest = ''] = LONG_ROW.exec(row) ?? [];
          const mark = `[owner ${user}:${group}]`;
          if (mark !== owner) rows.push(mark);
          owner = mark;
          rows.push(`${mode} ${size} ${rest.trimStart()}`);
        }
        return { lines: rows, count: run.length };
      },
    ),
};

export const trees: Filter = {
  name: 'trees',
  summary: "a tree's branches, which become indentation",
  reads: ['output'],
  apply: (lines) =>
    rewritingRuns(
      lines,
      { noun: 'tree branch', fewest: 8 },
      (line) => BRANCH.test(line),
      (run) => ({
        lines: run.map((row) => row.replace(BRANCH, (_, trunk: string) => '  '.repeat(trunk.length / 4 + 1))),
        count: run.length,
      }),
    ),
};
