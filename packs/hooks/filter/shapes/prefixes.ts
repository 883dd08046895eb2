import { isError } from '../error-lines.ts';
import type { LineFilter, ShortenedLines } from '../filter.ts';

const PATH = /^ ?(?:[A-Za-z]:\\)?[\w.@~+/\\-]+(?:::\w+)*/;
const JOB_AND_STEP = /^[^\t]+\t[^\t]+\t(?=\d{4}-)/;
const SHORTEST = 8;
const INDENT = '  ';
const LEAST_SAVED = 40;

const headingOf = (prefix: string): string => `[prefix ${prefix.trimStart()}]`;
const savedBy = (prefix: string, count: number): number =>
  count * (prefix.length - INDENT.length) - headingOf(prefix).length;

/** A folder, a test id's file and class, or the job and step of a CI log. Never a URL, which is used whole. */
function groupablePartOf(line: string): string {
  const job = line.includes('Z ') ? JOB_AND_STEP.exec(line) : undefined;
  if (job) return job[0];
  const path = PATH.exec(line)?.[0].slice(0, line.length - 1) ?? '';
  const scope = path.lastIndexOf('::');
  return path.slice(0, scope === -1 ? Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1 : scope + 2);
}

function shared(one: string, other: string): string {
  if (other.startsWith(one)) return one;
  let end = 0;
  for (let at = 0; at < one.length && one[at] === other[at]; at++) {
    if ('/\\\t'.includes(one.charAt(at)) || (one[at] === ':' && one[at - 1] === ':')) end = at + 1;
  }
  return one.slice(0, end);
}

function groupByPrefix(lines: readonly string[], spares: (line: string) => boolean): ShortenedLines | undefined {
  const heads = lines.map((line, at) => {
    const start = line.slice(0, SHORTEST);
    const hasLikeNeighbour = lines[at + 1]?.startsWith(start) || lines[at - 1]?.startsWith(start);
    const head = hasLikeNeighbour ? groupablePartOf(line) : '';
    return head === '' || spares(line) ? '' : head;
  });
  if (!heads.some(Boolean)) return undefined;
  const grouped: string[] = [];
  let count = 0;
  for (let start = 0; start < lines.length; ) {
    let prefix = heads[start] ?? '';
    let end = start + 1;
    for (; prefix !== '' && end < lines.length; end++) {
      const shorter = shared(prefix, heads[end] ?? '');
      // A run that is still short may give up more of its prefix than one that already pays.
      const slack = end - start < 4 ? LEAST_SAVED : 0;
      if (shorter.length < SHORTEST || savedBy(shorter, end - start + 1) + slack < savedBy(prefix, end - start)) break;
      prefix = shorter;
    }
    // A date or a fraction is a value, and no folder.
    const pays = end - start > 1 && savedBy(prefix, end - start) >= LEAST_SAVED && /[A-Za-z]/.test(prefix);
    if (pays) {
      grouped.push(headingOf(prefix));
      count += end - start;
    }
    for (; start < end; start++)
      grouped.push(pays ? INDENT + lines[start]?.slice(prefix.length) : (lines[start] ?? ''));
    // A line with an indentation of its own would seem to be under the heading.
    if (pays && /^\s/.test(lines[end] ?? '')) grouped.push('[end of prefix]');
  }
  return count > 0 ? { lines: grouped, omitted: { 'shared prefix': count } } : undefined;
}

export const prefixes: LineFilter = {
  name: 'prefixes',
  summary: 'the folder that neighbouring lines start with, which becomes one heading',
  reads: ['output'],
  apply: (lines) => groupByPrefix(lines, isError),
};

const UNDER_HEADING = /^(?:\d+[:-]|--$)/;

/** In a search result "error" is only a word of the file, and the lines under a file's heading go where it goes. */
export const matchPrefixes: LineFilter = {
  ...prefixes,
  reads: ['matches'],
  apply(lines) {
    const entries: string[] = [];
    for (const line of lines) {
      if (entries.length > 0 && UNDER_HEADING.test(line)) entries[entries.length - 1] += `\n${line}`;
      else entries.push(line);
    }
    const grouped = groupByPrefix(entries, () => false);
    return grouped && { ...grouped, lines: grouped.lines.join('\n').split('\n') };
  },
};
