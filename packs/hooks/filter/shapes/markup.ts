import type { Filter } from '../filter.ts';

/** A button or a badge: a link around nothing but an image. Bots give them very long addresses. */
const BADGE =
  /<a href="[^"<]*"[^<>]*>(?:<picture>(?:<(?:source|img) [^<>]*>)+<\/picture>|<img [^<>]*>)<\/a>(?:&nbsp;)?/g;
const HIDDEN_LINE = /^<!--[^<>]*-->\r?$/;

/** What a reader of a pull request never sees as text. Fenced code stays as it is. */
export function withoutMarkup(lines: readonly string[]): { lines: string[]; count: number } {
  let count = 0;
  let fenced = false;
  const kept: string[] = [];
  for (const line of lines) {
    if (line.startsWith('```')) fenced = !fenced;
    if (fenced || !line.startsWith('<')) {
      kept.push(line);
      continue;
    }
    const rest = HIDDEN_LINE.test(line) ? '' : line.replace(BADGE, '');
    if (rest !== line) count++;
    if (rest.trim() !== '') kept.push(rest);
  }
  return { lines: kept, count };
}

export const markup: Filter = {
  name: 'markup',
  summary: 'badges and hidden comments in the issues and pull requests that gh or glab prints',
  reads: ['output'],
  apply(lines, { subject }) {
    if (!/\b(?:gh|glab) (?:api|pr|mr|issue|release) /.test(subject)) return undefined;
    const { lines: kept, count } = withoutMarkup(lines);
    return { lines: kept, omitted: { 'markup line': count } };
  },
};
