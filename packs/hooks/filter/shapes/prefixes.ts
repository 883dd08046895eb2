import { isError } from '../error-lines.ts';
import type { Filter, Shortened } from '../filter.ts';

/** A folder, a test id's file and class, or the job and step of a CI log. Never a URL, which is used whole. */
const FOLDABLE =
  /^(?:[^\t]{1,80}\t[^\t]{1,80}\t(?=\d{4}-)| ?(?:[A-Za-z]:\\)?(?:[\w.@~+/\\-]|::){0,300}(?:[/\\]|::)(?=[^/]))/;
const INDENT = '  ';
const LEAST_SAVED = 40;

const headingOf = (prefix: string): string => `[prefix ${prefix.trimStart()}]`;
const savedBy = (prefix: string, count: number): number =>
  count * (prefix.length - INDENT.length) - headingOf(prefix).length;

function shared(one: string, other: string): string {
  if (other.startsWith(one)) return one;
  let end = 0;
  for (let at = 0; at < one.length && one[at] === other[at]; at++) {
    if ('/\\\t'.includes(one.charAt(at)) || (one[at] === ':' && one[at - 1] === ':')) end = at + 1;
  }
  return one.slice(0, end);
}

function fold(lines: readonly string[], spares: (line: string) => boolean): Shortened {
  const heads = lines.map((line) => {
    const head = line.length > 12 ? FOLDABLE.exec(line)?.[0] : undefined;
    return head === undefined || spares(line) ? '' : head;
  });
  const folded: string[] = [];
  let count = 0;
  for (let start = 0; start < lines.length; ) {
    let prefix = heads[start] ?? '';
    let end = start + 1;
    for (; prefix !== '' && end < lines.length; end++) {
      const shorter = shared(prefix, heads[end] ?? '');
      // A run that is still short may give up more of its prefix than one that already pays.
      const slack = end - start < 4 ? LEAST_SAVED : 0;
      if (shorter.length < 8 || savedBy(shorter, end - start + 1) + slack < savedBy(prefix, end - start)) break;
      prefix = shorter;
    }
    const pays = end - start > 1 && savedBy(prefix, end - start) >= LEAST_SAVED;
    if (pays) {
      folded.push(headingOf(prefix));
      count += end - start;
    }
    for (; start < end; start++) folded.push(pays ? INDENT + lines[start]?.slice(prefix.length) : (lines[start] ?? ''));
  }
  return { lines: folded, omitted: { 'shared prefix': count } };
}

const summary = 'the folder that neighbouring lines start with, which becomes one heading';

export const prefixes: Filter = {
  name: 'prefixes',
  summary,
  reads: ['output'],
  apply: (lines) => fold(lines, isError),
};

const UNDER_HEADING = /^(?:\d+[:-]|--$)/;

/** In a search result "error" is only a word of the file, and the lines under a file's heading go where it goes. */
export const matchPrefixes: Filter = {
  ...prefixes,
  reads: ['matches'],
  apply(lines) {
    const entries: string[] = [];
    for (const line of lines) {
      if (entries.length > 0 && UNDER_HEADING.test(line)) entries[entries.length - 1] += `\n${line}`;
      else entries.push(line);
    }
    const { lines: folded, omitted } = fold(entries, () => false);
    return { lines: folded.join('\n').split('\n'), omitted };
  },
};
