import { messageOf, UsageError } from '../../../core/errors.ts';
import { quoted } from './near.ts';
import { fromRipgrep } from './ripgrep.ts';
import { globMatcher, type PathFilter } from './scope.ts';

export interface Matcher {
  /** A quick test of a whole file, which may say yes in error. */
  mayMatch(text: string): boolean;
  /** Where the first match in a line starts, or -1. */
  find(line: string): number;
  /** How much of a line it can be given. */
  maxLineLength: number;
  /** How the query was read, for an answer with no match. */
  reading: string;
}

/** RE2's time is the line's length times the program's size, so both are limited. */
const MAX_PROGRAM_SIZE = 2500;
const MAX_STEPS_PER_LINE = 20_000_000;

function literal(source: string, flags: string, reading: string): Matcher {
  const pattern = new RegExp(source, flags);
  return {
    mayMatch: (text) => pattern.test(text),
    find: (line) => line.search(pattern),
    maxLineLength: Infinity,
    reading,
  };
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Text in lower case matches in any case. */
export function textMatcher(query: string): Matcher {
  return literal(escaped(query), query === query.toLowerCase() ? 'i' : '', 'as plain text');
}

/** Several may be given, with `|` between them. */
export function identifierMatcher(query: string): Matcher {
  const names = /^[^|]+(?:\|[^|]+)+$/.test(query) ? query.split('|') : [query];
  const source = `(?<![\\p{L}\\p{N}_])(?:${names.map(escaped).join('|')})(?![\\p{L}\\p{N}_])`;
  return { ...literal(source, 'u', 'as a whole word'), mayMatch: (text) => names.some((name) => text.includes(name)) };
}

/**
 * For a query with no mode. Agents write both `get|set` and `items[0]`, and the same query can be meant either way, so a
 * line matches if it does as a pattern or as text.
 */
export async function eitherMatcher(query: string): Promise<Matcher> {
  const text = textMatcher(query);
  if (!/[\\^$.*+?()[\]{}|]/.test(query)) return text;
  let pattern: Matcher;
  try {
    if (fromRipgrep(query).hasEmptyBranch) throw new Error('it has an empty branch');
    pattern = await patternMatcher(query, { smartCase: true });
  } catch (error) {
    return { ...text, reading: `as plain text only, since it is no usable pattern (${problemOf(error)})` };
  }
  return {
    mayMatch: (whole) => text.mayMatch(whole) || pattern.mayMatch(whole),
    find(line) {
      const column = text.find(line);
      return column >= 0 ? column : pattern.find(line);
    },
    maxLineLength: pattern.maxLineLength,
    reading: `${pattern.reading}, or as text`,
  };
}

/** A glob, as `*.ts` is, or else a pattern or a part of the path. */
export async function pathMatcher(root: string, query: string): Promise<PathFilter> {
  const isPattern = /[|^$\\]|\.\*/.test(query);
  const isGlob = /[*?{]/.test(query) ? globMatcher(root, [query]) : undefined;
  const matcher = isPattern ? await eitherMatcher(query) : isGlob ? undefined : textMatcher(query);
  return (path) => isGlob?.(path) || (matcher?.find(path) ?? -1) >= 0;
}

export async function regexMatcher(query: string): Promise<Matcher> {
  try {
    return await patternMatcher(query, { smartCase: false });
  } catch (cause) {
    throw new UsageError(`${quoted(query)} is not a valid pattern (${problemOf(cause)}).`, {
      next: "Patterns have ripgrep's syntax, with no lookaround or backreferences.",
      cause,
    });
  }
}

function problemOf(error: unknown): string {
  return messageOf(error).replace('error parsing regexp: ', '').slice(0, 120);
}

async function patternMatcher(query: string, { smartCase }: { smartCase: boolean }): Promise<Matcher> {
  const { RE2JS } = await import('re2js');
  const { source, hasUpperCase } = fromRipgrep(query);
  const pattern = RE2JS.compile(source, RE2JS.MULTILINE | (smartCase && !hasUpperCase ? RE2JS.CASE_INSENSITIVE : 0));
  if (pattern.programSize() > MAX_PROGRAM_SIZE)
    throw new Error('too large: use smaller counts, or search for its parts');
  const maxLineLength = Math.floor(MAX_STEPS_PER_LINE / pattern.programSize());
  return {
    mayMatch: (text) => text.length > maxLineLength || /\(\?\w*-/.test(source) || pattern.test(text),
    find(line) {
      if (!pattern.test(line)) return -1;
      const matcher = pattern.matcher(line);
      return matcher.find() ? matcher.start() : -1;
    },
    maxLineLength,
    reading: query.includes('\\|') ? 'as a pattern, in which \\| is a bar and | means "or"' : 'as a pattern',
  };
}
