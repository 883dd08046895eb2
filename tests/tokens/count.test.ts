import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENCODINGS, loadTokenCounter } from '../../core/tokens/count.ts';

test.each(ENCODINGS)('%s counts as gpt-tokenizer does', async (encoding) => {
  const count = await loadTokenCounter(encoding);
  const { countTokens } = await import(`gpt-tokenizer/encoding/${encoding}`);
  const agrees = (text) => {
    expect(count(text)).toBe(countTokens(text, { disallowedSpecial: new Set() }));
  };
  for (const text of ['', '<|endoftext|>', '='.repeat(3001), '日本語のテキスト 🙂🙂', "we'll  \n\n\tx"]) agrees(text);
  agrees(readFileSync('package-lock.json', 'utf8').slice(0, 50_000));
  await fc.assert(
    fc.property(fc.oneof(fc.string({ size: 'medium' }), fc.string({ unit: 'grapheme' }), fc.lorem()), agrees),
  );
});

test('a run of 320,000 equal characters is counted', async () => {
  const count = await loadTokenCounter();
  expect(count('='.repeat(320_000))).toBe(100 * count('='.repeat(3200)));
});
