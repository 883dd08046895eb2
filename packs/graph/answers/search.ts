import { UsageError } from '../../../core/errors.ts';
import { counted } from '../../../core/kernel/text.ts';
import { linesOf } from '../files/text.ts';
import type { IndexedFile, Snapshot } from '../index/snapshot.ts';
import type { DraftAnswer } from './answer.ts';
import type { Matcher } from './matchers.ts';
import { miss, nearNames, nearPaths, quoted } from './near.ts';
import type { PathFilter } from './scope.ts';

export interface SearchData {
  matches: { path: string; line?: number; text?: string }[];
  /** True if no indexed file in scope has a match after these. */
  exhaustive: boolean;
  cursor?: string;
  /** Files and folders in scope that are not indexed, and so were not searched. */
  skipped: number;
}

export interface SearchOptions {
  query: string;
  limit: number;
  cursor?: string;
  isInScope: PathFilter;
}

/** The same process answers hooks, so a long search stops and gives a cursor. */
const MAX_SEARCH_MS = 1000;
const SHOWN_LENGTH = 160;

/** A cursor is a place, not a count, so a change between two pages neither repeats nor hides a match elsewhere. */
function filesFrom(
  snapshot: Snapshot,
  { cursor, isInScope }: SearchOptions,
): { files: IndexedFile[]; firstLine: number } {
  const [, path = '', line = '1'] = /^(.*):(\d+)$/s.exec(cursor ?? '') ?? [];
  if (cursor && !path)
    throw new UsageError(`${quoted(cursor)} is not a cursor.`, { next: 'Pass the one that the last page gave.' });
  const start = Buffer.from(path);
  const files = [...snapshot.files.values()].filter(
    (file) => (!path || start.compare(Buffer.from(file.path)) <= 0) && isInScope(file.path),
  );
  return { files, firstLine: files[0]?.path === path ? Number(line) : 1 };
}

export function snippetOf(line: string, column: number): string {
  const trimmed = line.length <= 2 * SHOWN_LENGTH ? line.trim() : line;
  if (trimmed.length <= SHOWN_LENGTH) return trimmed;
  const start = Math.max(0, column - SHOWN_LENGTH / 3);
  const shown = line
    .slice(start, start + SHOWN_LENGTH)
    .trim()
    .toWellFormed();
  return `${start > 0 ? '…' : ''}${shown}${start + SHOWN_LENGTH < line.length ? '…' : ''}`;
}

export function searchLines(snapshot: Snapshot, matcher: Matcher, options: SearchOptions): DraftAnswer<SearchData> {
  const { files, firstLine } = filesFrom(snapshot, options);
  const deadline = performance.now() + MAX_SEARCH_MS;
  const matches: SearchData['matches'] = [];
  const cut: string[] = [];
  const scan = (): string | undefined => {
    for (const file of files) {
      const { path } = file;
      if (file !== files[0] && performance.now() > deadline) return `${path}:1`;
      const text = snapshot.text(file);
      if (!matcher.mayMatch(text)) continue;
      const lines = linesOf(text);
      const first = file === files[0] ? Math.max(1, firstLine) : 1;
      for (let line = first; line <= lines.length; line++) {
        if (line > first && performance.now() > deadline) return `${path}:${line}`;
        const whole = lines[line - 1] as string;
        const column = matcher.find(whole.slice(0, matcher.maxLineLength));
        if (column < 0 && whole.length > matcher.maxLineLength) cut.push(`${path}:${line}`);
        if (column < 0) continue;
        if (matches.length === options.limit) return `${path}:${line}`;
        matches.push({ path, line, text: snippetOf(whole, column) });
        snapshot.cited.add(file.id);
      }
    }
    return undefined;
  };
  const cursor = scan();
  const shown = [...Map.groupBy(matches, ({ path }) => path)].flatMap(([path, found]) => [
    path,
    ...found.map(({ line, text }) => ` ${line}: ${text}`),
  ]);
  return finish(snapshot, options, { matches, shown, cursor, cut, reading: matcher.reading }, nearNames);
}

export function searchPaths(snapshot: Snapshot, isMatch: PathFilter, options: SearchOptions): DraftAnswer<SearchData> {
  const paths = filesFrom(snapshot, options)
    .files.map(({ path }) => path)
    .filter(isMatch);
  const shown = paths.slice(0, options.limit);
  const cursor = paths.length > shown.length ? `${paths[shown.length]}:1` : undefined;
  return finish(
    snapshot,
    options,
    { matches: shown.map((path) => ({ path })), shown, cursor, cut: [], reading: 'in a path' },
    nearPaths,
  );
}

type SearchPage = Pick<SearchData, 'matches' | 'cursor'> & { shown: string[]; cut: string[]; reading: string };

function finish(
  snapshot: Snapshot,
  { query, isInScope, cursor: isLaterPage }: SearchOptions,
  { matches, shown, cursor, cut, reading }: SearchPage,
  near: typeof nearNames,
): DraftAnswer<SearchData> {
  const skipped = snapshot.skipped().filter(({ path }) => isInScope(path)).length;
  const data = { matches, exhaustive: !cursor && cut.length === 0, cursor, skipped };
  const verdict = [
    data.exhaustive
      ? `Exhaustive${skipped > 0 ? `, apart from ${counted(skipped, 'unindexed path')}` : ''}.`
      : 'Not exhaustive.',
    ...(cut.length > 0 ? [`Too long to search to the end: ${cut.slice(0, 3).join(', ')}.`] : []),
    ...(cursor ? [`More: cursor ${JSON.stringify(cursor)}`] : []),
  ].join(' ');
  if (matches.length > 0) return { text: [...shown, verdict].join('\n'), data };
  const sentence = `No ${isLaterPage ? 'further ' : ''}match for ${quoted(query)} ${reading}.`;
  // An empty answer lists where it looked, which would be untrue of a search that stopped early.
  if (cursor) return { text: `${sentence} ${verdict}`, data };
  return miss(data.exhaustive ? sentence : `${sentence} ${verdict}`, near(snapshot, query, isInScope), data);
}
