import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { Tiktoken } from 'js-tiktoken/lite';
import { expect, test } from 'vitest';
import { ENCODINGS, loadTokenCounter } from '../../core/tokens/count.ts';

/** Pieces at which the vocabularies' patterns split: cases, contractions, digits, spaces, marks and half a surrogate pair. */
const edges = fc.constantFrom(
  'a',
  'Zed',
  "'S",
  "'ll",
  '12345',
  ' ',
  '  ',
  '\n',
  '\r\n',
  '\t',
  '/',
  '=',
  'é',
  '\u0301',
  '語',
  '🙂',
  '\ud83d',
  '\uFEFF',
);
const texts = fc.oneof(
  fc.string({ size: 'medium' }),
  fc.string({ unit: 'grapheme' }),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: edges, size: 'medium' }),
  fc.lorem(),
  fc.json(),
);

test.each(ENCODINGS)('%s counts as js-tiktoken does', async (encoding) => {
  const count = await loadTokenCounter(encoding);
  const reference = new Tiktoken((await import(`js-tiktoken/ranks/${encoding}`)).default);
  const agrees = (text) => {
    expect(count(text)).toBe(reference.encode(text, [], []).length);
  };
  for (const text of ['', '<|endoftext|>', '='.repeat(601), '日本語のテキスト 🙂🙂', "we'll  \n\n\tx"]) agrees(text);
  agrees(readFileSync('package-lock.json', 'utf8').slice(0, 50_000));
  await fc.assert(fc.property(texts, agrees), { numRuns: 500 });
});

test('a run of 320,000 equal characters is counted', async () => {
  const count = await loadTokenCounter();
  expect(count('='.repeat(320_000))).toBe(100 * count('='.repeat(3200)));
});
