export const ENCODINGS = ['o200k_base', 'cl100k_base'] as const;

export type Encoding = (typeof ENCODINGS)[number];
export type TokenCounter = (text: string) => number;

const vocabularies = {
  o200k_base: () => import('gpt-tokenizer/encoding/o200k_base'),
  cl100k_base: () => import('gpt-tokenizer/encoding/cl100k_base'),
};

/** Exact for OpenAI's vocabularies, and an estimate for other models. Loading one is slow: keep it off the hook path. */
export async function loadTokenCounter(encoding: Encoding = 'o200k_base'): Promise<TokenCounter> {
  const { countTokens } = await vocabularies[encoding]();
  // Text that spells a special token, such as <|endoftext|>, is ordinary text here.
  const asPlainText = { disallowedSpecial: new Set<string>() };
  return (text) => countTokens(text, asPlainText);
}
