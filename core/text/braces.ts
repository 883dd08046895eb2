import { UsageError } from '../errors.ts';

const MAX_PATTERNS = 200;

/** The patterns that a glob's braces stand for, since the syntax of `.gitignore` has none. */
export function expandBraces(pattern: string): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  if (choices === undefined) return [pattern];
  const endings = expandBraces(after ?? '');
  const all = choices.split(',').flatMap((choice) => endings.map((ending) => before + choice + ending));
  if (all.length > MAX_PATTERNS)
    throw new UsageError(`A glob stands for more than ${MAX_PATTERNS} patterns.`, { next: 'Use fewer braces.' });
  return all;
}
