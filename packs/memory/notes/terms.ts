import { stemmer } from 'stemmer';
import { splitIdentifier } from '../../../core/text/identifiers.ts';

/** Scripts that put no spaces between words, or glue endings on. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD = new RegExp(
  String.raw`(?:(?=[\p{L}\p{M}\p{N}])[${UNSPACED}])+|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_])+(?:\+\+|#)?`,
  'gu',
);
const ASCII_WORD = /\w+(?:\+\+|#)?/g;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const ACCENTS = /[\u0300-\u036f]/g;
/** Letters that Unicode does not take apart into a base and an accent. */
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
const SPELLED = new Map(Object.entries({ 'c++': 'cpp', 'c#': 'csharp', 'f#': 'fsharp' }));
const MAX_WORD_LENGTH = 128;
const REMEMBERED_WORDS = 50_000;

const remembered = new Map<string, readonly string[]>();

/** As written, but for accents and variant forms. */
export function wordsOf(text: string): string[] {
  if (!/[^\0-\x7f]/.test(text)) return text.match(ASCII_WORD) ?? [];
  return text.normalize('NFKD').replace(ACCENTS, '').normalize('NFC').match(WORD) ?? [];
}

/** An identifier gives its parts and then its whole, so `retryCount`, `retry_count` and "retry count" all meet. */
export function termsOfWord(word: string): readonly string[] {
  if (word.charCodeAt(0) > 0x7f && IS_UNSPACED.test(word)) return pairsOf(word);
  let terms = remembered.get(word);
  if (!terms) {
    const plain = SPELLED.get(word.toLowerCase()) ?? word.slice(0, MAX_WORD_LENGTH).replace(/[+#]+$/, '');
    const parts = splitIdentifier(plain).map((part) =>
      part.replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter] ?? letter),
    );
    terms = (parts.length > 1 ? [...parts, parts.join('')] : parts).map((part) => stemmer(part));
    if (remembered.size === REMEMBERED_WORDS) remembered.clear();
    remembered.set(word, terms);
  }
  return terms;
}

/** What the index holds for a text. Unspaced text has its single characters too, for a query of just one. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const word of wordsOf(text)) {
    for (const term of termsOfWord(word)) terms.push(term);
    if (word.charCodeAt(0) > 0x7f && word.length > 1 && IS_UNSPACED.test(word)) for (const one of word) terms.push(one);
  }
  return terms;
}

/** Overlapping pairs find a word of two characters, which trigrams miss. */
function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.length === 1 ? characters : characters.slice(1).map((second, at) => characters[at] + second);
}
