import type { Usage } from '../../core/prices/usage.ts';
import { count, type Fields } from '../../core/transcripts/fields.ts';

const KINDS = ['input_tokens', 'cached_input_tokens', 'cache_write_input_tokens', 'output_tokens'] as const;

/** Tokens as Codex counts them, with the cached ones among the input. */
export type Tokens = Record<(typeof KINDS)[number], number>;

function tokensFrom(countOf: (kind: keyof Tokens) => number): Tokens {
  return Object.fromEntries(KINDS.map((kind) => [kind, countOf(kind)])) as Tokens;
}

export function tokensIn(logged: Fields): Tokens {
  return tokensFrom((kind) => count(logged[kind]));
}

/** What a running total has gained. One that fell has started again from nothing. */
export function gain(total: Tokens, before: Tokens | undefined): Tokens {
  if (!before || KINDS.some((kind) => total[kind] < before[kind])) return total;
  return tokensFrom((kind) => total[kind] - before[kind]);
}

export function plus(a: Tokens, b: Tokens | undefined): Tokens {
  return tokensFrom((kind) => a[kind] + (b?.[kind] ?? 0));
}

export function keyOf(tokens: Tokens): string {
  return `${tokens.input_tokens}.${tokens.cached_input_tokens}.${tokens.output_tokens}`;
}

export function usageOf(tokens: Tokens): Usage {
  const read = tokens.input_tokens;
  const cacheRead = Math.min(read, tokens.cached_input_tokens);
  const cacheWrite = Math.min(read - cacheRead, tokens.cache_write_input_tokens);
  return { input: read - cacheRead - cacheWrite, cacheWrite, cacheWrite1h: 0, cacheRead, output: tokens.output_tokens };
}
