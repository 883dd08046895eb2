// `toolkit/tokens`: the counter behind every budget. It is apart from the kernel, since its vocabularies take 3 MB.
import { ToolkitError } from '../core/errors.ts';
import { ENCODINGS, type Encoding, loadTokenCounter as load, type TokenCounter } from '../core/tokens/count.ts';

export type { Encoding, TokenCounter };

/** Exact for OpenAI's models, and an estimate for others. */
export async function loadTokenCounter(encoding: Encoding = 'o200k_base'): Promise<TokenCounter> {
  if (!ENCODINGS.includes(encoding))
    throw new ToolkitError(`"${encoding}" is not an encoding. Use ${ENCODINGS.join(' or ')}.`);
  return load(encoding);
}
