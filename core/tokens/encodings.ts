import { tableOf } from './vocabulary.ts';

const RANKS = {
  o200k_base: () => import('js-tiktoken/ranks/o200k_base'),
  cl100k_base: () => import('js-tiktoken/ranks/cl100k_base'),
};

/** The pattern that splits text into pieces, on a line of its own, and then the vocabulary's table. */
export async function compileEncoding(encoding: keyof typeof RANKS): Promise<Buffer> {
  const { bpe_ranks, pat_str } = (await RANKS[encoding]()).default;
  return Buffer.concat([Buffer.from(`${pat_str}\n`), tableOf(bpe_ranks)]);
}
