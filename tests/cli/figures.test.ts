import { expect, test } from 'vitest';
import { tokens } from '../../cli/views/figures.ts';
import { sizeText } from '../../core/text/words.ts';

test('a figure that rounds up to a thousand takes the next unit', () => {
  expect([9999, 999_949, 999_950, 999_950_000, -999_950].map(tokens).join(' ')).toBe('9,999 999.9K 1.0M 1.0B -1.0M');
  expect([999, 999_499, 999_500].map(sizeText)).toEqual(['999 B', '999 KB', '1 MB']);
});
