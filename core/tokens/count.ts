import { isBundled, readAsset } from '../system/assets.ts';
import { tokensIn } from './merge.ts';
import { Vocabulary } from './vocabulary.ts';

export const ENCODINGS = ['o200k_base', 'cl100k_base'] as const;

export type Encoding = (typeof ENCODINGS)[number];
export type TokenCounter = (text: string) => number;

/** Compiling an encoding would double the time of a hook that counts, so the build does it for the usual one. */
export const PREBUILT = { encoding: 'o200k_base', asset: 'o200k_base.table' } as const;

const REMEMBERED_PIECES = 30_000;
/** A longer piece may be a slice of its text, and would keep all of that alive. */
const REMEMBERED_LENGTH = 12;

const loaded: Partial<Record<Encoding, Promise<TokenCounter>>> = {};

/** Exact for OpenAI's vocabularies, and an estimate for other models. `<|endoftext|>` is ordinary text here. */
export function loadTokenCounter(encoding: Encoding = 'o200k_base'): Promise<TokenCounter> {
  loaded[encoding] ??= compiled(encoding).then((bytes) => {
    const split = bytes.indexOf('\n');
    return counterFor(new Vocabulary(bytes.subarray(split + 1)), new RegExp(bytes.toString('utf8', 0, split), 'gu'));
  });
  return loaded[encoding];
}

async function compiled(encoding: Encoding): Promise<Buffer> {
  if (isBundled && encoding === PREBUILT.encoding) return readAsset(PREBUILT.asset);
  return (await import('./encodings.ts')).compileEncoding(encoding);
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
