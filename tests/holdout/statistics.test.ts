// `npm run bench -- holdout` has the same simulations with more users.
import { expect, test } from 'vitest';
import { conversations, covers, stopsAt } from '../../bench/holdout/users.ts';
import { changeInterval, rateOf } from '../../engines/holdout/difference.ts';
import { isLoss } from '../../engines/holdout/loss.ts';
import { seededRandom } from '../../engines/statistics.ts';

const users = (count, each, terms) => {
  const random = seededRandom(7);
  return Array.from({ length: count }, () => conversations(random, each, terms));
};
const shareThatStops = (all) => all.filter((own) => Number.isFinite(stopsAt(own, 20))).length / all.length;
const sample = (isHeldOut, amount, per = 1, share = 0.1) => ({ share, isHeldOut, amount, per });

test.each([
  ['no effect', {}],
  ['costs that rise as the share falls', { drift: (n) => (n < 100 ? 1 : 5), share: (n) => (n < 100 ? 0.5 : 0.1) }],
  ['a loss in short conversations that the long ones outweigh', { factor: (_, per) => (per > 8 ? 0.3 : 1.3) }],
])('many looks seldom stop a feature with %s', (_, terms) => {
  expect(shareThatStops(users(100, 300, terms))).toBeLessThanOrEqual(0.05);
});

test('a large loss stops it, also where it begins after a long saving', () => {
  expect(shareThatStops(users(40, 400, { factor: () => 3 }))).toBeGreaterThan(0.9);
  expect(shareThatStops(users(10, 1200, { factor: (n) => (n < 600 ? 0.75 : 4) }))).toBeGreaterThan(0.7);
});

test('seven held-out conversations stop nothing, however cheap', () => {
  const heldOut = (count) =>
    Array.from({ length: 10 * count }, (_, n) => sample(n % 10 === 9, n % 10 === 9 ? 1 / n : 9));
  expect([7, 10].map((count) => isLoss(heldOut(count)))).toEqual([false, true]);
});

test('the interval holds the truth 19 times in 20, with a small holdout and wild costs', () => {
  const held = users(120, 100, { factor: () => 0.75, spread: { prompts: 1, cost: 2 } })
    .map((all) => covers(all, 0.75))
    .filter((one) => one !== undefined);
  expect(held.filter(Boolean).length / held.length).toBeGreaterThan(0.9);
  expect(held.filter(Boolean).length / held.length).toBeLessThan(1);
});

test('with no spread the interval is the change itself, and with none of it in the holdout there is no interval', () => {
  const groups = (heldOut) =>
    Array.from({ length: 40 }, (_, n) => sample(n < 10, (n < 10 ? heldOut : 3) * (n + 1), n + 1));
  expect(changeInterval(groups(4))).toEqual([expect.closeTo(-0.25, 9), expect.closeTo(-0.25, 9)]);
  expect(changeInterval(groups(0))).toBeNull();
});

test('a change of the share does not pass for an effect', () => {
  const cheap = Array.from({ length: 100 }, (_, n) => sample(n < 50, 1, 1, 0.5));
  const dear = Array.from({ length: 100 }, (_, n) => sample(n < 10, 5, 1, 0.1));
  expect([true, false].map((isHeldOut) => rateOf([...cheap, ...dear], isHeldOut))).toEqual([3, expect.closeTo(3, 9)]);
});
