import { expect, test } from 'vitest';
import { withKeepAlives } from '../../bench/keep-warm/keep-alives.ts';

const cold = (id, minutes, tokens) => ({
  ...{ type: 'request', id, thread: {}, model: 'm', at: minutes * 60_000 },
  usage: { input: 0, cacheRead: 0, cacheWrite: tokens, cacheWrite1h: tokens, output: 1 },
});

test.each([
  [1, ['0: 0', '55: 100', '100: 100', '155: 110', '250: 0', '305: 120']],
  [2, ['0: 0', '55: 100', '100: 100', '155: 110', '210: 110', '250: 110', '305: 120', '360: 120']],
])('up to %i keep-alives bridge the pauses that they reach, and are paid after the end too', (most, reads) => {
  const events = withKeepAlives([cold('a', 0, 100), cold('b', 100, 110), cold('c', 250, 120)], most, 60);
  expect(events.map(({ at, usage }) => `${Math.round(at / 60_000)}: ${usage.cacheRead}`)).toEqual(reads);
});
