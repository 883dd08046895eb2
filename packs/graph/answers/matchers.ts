import { messageOf, UsageError } from '../../../core/errors.ts';
import { quoted } from './near.ts';

export interface Matcher {
  /** A quick test of a whole file, which may say yes in error. */
  mayMatch(text: string): boolean;
  /** Where the first match in a line starts, or -1. */
  find(line: string): number;
  /** How much of a line it can be given. */
  maxLineLength: number;
}

/** RE2's time is the line's length times the program's size, so both are limited. */
const MAX_PROGRAM_SIZE = 2500;
const MAX_STEPS_PER_LINE = 20_000_000;

function literal(source: string, flags: string): Matcher {
  const pattern = new RegExp(source, flags);
  return { mayMatch: (text) => pattern.test(text), find: (line) => line.search(pattern), maxLineLength: Infinity };
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Text in lower case matches in any case. */
export function textMatcher(query: string): Matcher {
  return literal(escaped(query), query === query.toLowerCase() ? 'i' : '');
}

export function identifierMatcher(query: string): Matcher {
  const whole = literal(`(?<![\\p{L}\\p{N}_])${escaped(query)}(?![\\p{L}\\p{N}_])`, 'u');
  return { ...whole, mayMatch: (text) => text.includes(query) };
}

export async function regexMatcher(query: string): Promise<Matcher> {
  const { RE2JS } = await import('re2js');
  let pattern: InstanceType<typeof RE2JS>;
  try {
    pattern = RE2JS.compile(query);
  } catch (cause) {
    throw new UsageError(`${quoted(query)} is not a valid pattern (${messageOf(cause).slice(0, 200)}).`, {
      next: 'Patterns use RE2 syntax, which has no lookaround or backreferences.',
      cause,
    });
  }
  if (pattern.programSize() > MAX_PROGRAM_SIZE)
    throw new UsageError(`${quoted(query)} is too large a pattern.`, {
      next: 'Use smaller counts, or search for its parts.',
    });
  return {
    mayMatch: () => true,
    find(line) {
      if (!pattern.test(line)) return -1;
      const matcher = pattern.matcher(line);
      return matcher.find() ? matcher.start() : -1;
    },
    maxLineLength: Math.floor(MAX_STEPS_PER_LINE / pattern.programSize()),
  };
}
