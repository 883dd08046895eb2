import { type LineFilter, rewritingRuns } from '../../filter.ts';
import { PASSED_PACKAGE } from './lines.ts';

const UNTESTED = /^(?:\? +\t(\S+)\t(\[no test files\])|ok +\t(\S+)\t\S+ (\[no tests to run\]))$/;
/** Fewer stay as Go printed them. */
const FEWEST = 4;

/** The longest folder that every name is in, with its slash. */
function sharedFolder(names: readonly string[]): string {
  return names.reduce((folder, name) => {
    let end = 0;
    while (end < folder.length && folder[end] === name[end]) end++;
    return folder.slice(0, folder.slice(0, end).lastIndexOf('/') + 1);
  });
}

function listed(lines: readonly string[], why: string): string[] {
  const names = lines.map((line) => line.split('\t')[1] ?? '');
  const folder = sharedFolder(names);
  return [`${why}${folder && ` in ${folder}`}: ${names.map((name) => name.slice(folder.length)).join(' ')}`];
}

export const untestedPackages: LineFilter = {
  name: 'untested-packages',
  summary: 'what the lines of Go packages that ran no tests share; each package is still named',
  reads: ['output', 'status'],
  apply: (lines) =>
    rewritingRuns(
      lines,
      { noun: 'shared prefix', fewest: FEWEST },
      // The line below a package's tests says whose they were, so it stays in its place.
      (line, at) => lines[at - 1] !== 'PASS' && (UNTESTED.test(line) || PASSED_PACKAGE.test(line)),
      (run) => {
        let count = 0;
        const kinds = Map.groupBy(run, (line) => UNTESTED.exec(line)?.findLast(Boolean));
        const shown = [...kinds].flatMap(([why, group]) => {
          if (why === undefined || group.length < FEWEST) return group;
          count += group.length;
          return listed(group, why);
        });
        return { lines: shown, count };
      },
    ),
};
