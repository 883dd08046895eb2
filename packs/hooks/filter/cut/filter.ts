import { errorsWithDetail, isNotRun } from '../error-lines.ts';
import { gapMark, type LineFilter, type ShortenedLines, sizeOf } from '../filter.ts';
import { holdsHunk } from '../sections/hunks.ts';
import { compacted } from '../shapes/json/filter.ts';
import { announcedTests } from '../shapes/tests/starts.ts';
import { canCompare, choose, type Limits } from './choose.ts';
import { COMMIT } from './commits.ts';
import { cutLine } from './long-line.ts';
import { matchCounts } from './match-counts.ts';
import { recordsOf } from './records.ts';

/** The search's own message, as in `grep: src: Permission denied`. */
const COMPLAINT = /^(?:[a-z]*grep|rg|ag|fatal|error|bash|zsh|sh): |^Binary file /;
const REPEAT_COUNT = /^\[(?:last \d lines )?repeated /;
const JSON_START = /^\s*[[{]\s*(?:[[{"\d-]|$)/;

/** Errors, and what did not run or finish. In a commit's message those are only words. */
function neededInOutput(lines: readonly string[]): boolean[] {
  const errors = errorsWithDetail(lines);
  let inCommit = false;
  const needed = lines.map((line, at) => {
    inCommit = COMMIT.test(line) || (inCommit && /^(?:$|[\s|*]|[A-Z]\w+: )/.test(line));
    return !inCommit && (errors[at] === true || isNotRun(line) || REPEAT_COUNT.test(line) || holdsHunk(line));
  });
  for (const { starts, end } of announcedTests(lines))
    if (end === undefined) for (const at of starts) needed[at] = true;
  return needed;
}

function withGaps(
  lines: readonly string[],
  keep: readonly boolean[],
  marksFor: (start: number, end: number) => string[],
): ShortenedLines {
  const shown: string[] = [];
  let count = 0;
  for (let at = 0; at < lines.length; ) {
    const start = at;
    while (at < lines.length && keep[at] === keep[start]) at++;
    const run = lines.slice(start, at);
    const marks = keep[start] ? run : marksFor(start, at);
    const isCut = sizeOf(marks) < sizeOf(run);
    if (isCut) count += run.length;
    for (const line of isCut ? marks : run) shown.push(line);
  }
  return { lines: shown, omitted: { 'middle line': count } };
}

function cutOutput(whole: readonly string[], limits: Limits): ShortenedLines {
  let characters = 0;
  const lines = whole.flatMap((line) => {
    if (line.length <= limits.varied || holdsHunk(line)) return line;
    // JSON is cut between records, or not at all.
    if (JSON_START.test(line.slice(0, 100))) return compacted(line).split('\n');
    const cut = cutLine(line, limits);
    characters += cut.characters;
    return cut.line;
  });
  const keep = choose(lines, recordsOf(lines), neededInOutput(lines), limits);
  const cut = withGaps(lines, keep, (start, end) => [gapMark({ line: end - start })]);
  return { lines: cut.lines, omitted: { ...cut.omitted, character: characters } };
}

/** Among search results "error" is only a word of some file, so none is kept for it. */
function cutMatches(lines: readonly string[], limits: Limits): ShortenedLines {
  const complaints = lines.map((line) => COMPLAINT.test(line));
  return withGaps(lines, choose(lines, recordsOf(lines), complaints, limits), matchCounts(lines));
}

export const HEAD_AND_TAIL = {
  name: 'head-and-tail',
  summary: 'whole records from the middle of output that is still too long; errors and what is unusual stay',
};

export function headAndTail(limits: Limits): LineFilter[] {
  const filterFor = (kind: 'output' | 'matches', cut: typeof cutOutput): LineFilter => ({
    ...HEAD_AND_TAIL,
    reads: [kind],
    apply: (lines) => (canCompare(lines) ? cut(lines, limits) : undefined),
  });
  return [filterFor('output', cutOutput), filterFor('matches', cutMatches)];
}
