import { stemmer } from 'stemmer';
import { splitIdentifier } from '../../../core/text/identifiers.ts';

/** Marks a term of a declared name, and one of a file's path. The tokenizer of the index keeps both characters. */
export const NAME_MARK = '_';
export const PATH_MARK = '/';

const WORD = /[\p{L}\p{N}_]{2,}/gu;
const ASCII_WORD = /\w{2,}/g;
const MAX_WORD_LENGTH = 64;
/** What follows in a longer line is data, which `search` still finds. */
const MAX_LINE_LENGTH = 1000;
const REMEMBERED_WORDS = 40_000;

const remembered = new Map<string, readonly string[]>();

/** In code a number is a part of its own, so that `sha` finds `sha256`. */
export function partsOf(word: string): string[] {
  return splitIdentifier(word.replace(/\p{N}+/gu, '_$&_'));
}

/** The term for words that stand together, however they are joined: `contentLength`, `content_length`. */
export function joinedTerm(parts: readonly string[]): string {
  return stemmer(parts.join(''));
}

function termsOfWord(word: string): readonly string[] {
  let terms = remembered.get(word);
  if (!terms) {
    const parts = word.length > MAX_WORD_LENGTH ? [] : partsOf(word);
    terms = parts.filter((part) => part.length > 1).map((part) => stemmer(part));
    if (parts.length > 1) terms = [...terms, joinedTerm(parts)];
    if (remembered.size === REMEMBERED_WORDS) remembered.clear();
    // A copy, since a slice would keep its whole file in memory.
    remembered.set(Buffer.from(word).toString(), terms);
  }
  return terms;
}

/** The stems of each identifier's parts, and of the identifier as a whole. */
export function termsOf(...lines: string[]): string[] {
  const text = lines.map((line) => line.slice(0, MAX_LINE_LENGTH)).join('\n');
  const terms: string[] = [];
  for (const word of text.match(/[^\0-\x7f]/.test(text) ? WORD : ASCII_WORD) ?? []) {
    for (const term of termsOfWord(word)) terms.push(term);
  }
  return terms;
}
