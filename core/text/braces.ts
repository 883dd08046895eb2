import { expand } from 'brace-expansion';
import { UsageError } from '../errors.ts';

const MAX_PATTERNS = 200;

/** The patterns that a glob's braces stand for, since the syntax of `.gitignore` has none. */
export function expandBraces(pattern: string): string[] {
  // A shell keeps `*.{ts}` as it is. In the globs of ripgrep and Codex, it means `*.ts`.
  const all = expand(pattern.replace(/(?<!\\)\{([^{},]*)\}/g, '$1'), { max: MAX_PATTERNS + 1 });
  if (all.length > MAX_PATTERNS)
    throw new UsageError(`A glob stands for more than ${MAX_PATTERNS} patterns.`, { next: 'Use fewer braces.' });
  return all;
}
