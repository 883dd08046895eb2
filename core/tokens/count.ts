import { tokensIn } from './merge.ts';
import { Vocabulary } from './vocabulary.ts';

export const ENCODINGS = ['o200k_base', 'cl100k_base'] as const;

export type Encoding = (typeof ENCODINGS)[number];
export type TokenCounter = (text: string) => number;

const REMEMBERED_PIECES = 30_000;
/** A longer piece may be a slice of its text, and would keep all of that alive. */
const REMEMBERED_LENGTH = 12;

const vocabularies = {
  o200k_base: () => import('js-tiktoken/ranks/o200k_base'),
  cl100k_base: () => import('js-tiktoken/ranks/cl100k_base'),
};

const loaded: Partial<Record<Encoding, Promise<TokenCounter>>> = {};

/** Exact for OpenAI's vocabularies, and an estimate for other models. `<|endoftext|>` is ordinary text here. */
export function loadTokenCounter(encoding: Encoding = 'o200k_base'): Promise<TokenCounter> {
  loaded[encoding] ??= vocabularies[encoding]().then(({ default: { bpe_ranks, pat_str } }) =>
    counterFor(new Vocabulary(bpe_ranks), new RegExp(pat_str, 'gu')),
  );
  return loaded[encoding];
}

function counterFor(vocabulary: Vocabulary, pieces: RegExp): TokenCounter {
  const remembered = new Map<string, number>();
  return (text) => {
    let total = 0;
    for (const piece of text.match(pieces) ?? []) {
      let count = remembered.get(piece);
      if (count === undefined) {
        count = tokensIn(Buffer.from(piece), vocabulary);
        if (remembered.size === REMEMBERED_PIECES) remembered.clear();
        if (piece.length <= REMEMBERED_LENGTH) remembered.set(piece, count);
      }
      total += count;
    }
    return total;
  };
}
