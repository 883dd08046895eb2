import { expect, test } from 'vitest';
import { PRICE_LIST, Prices } from '../../core/prices/prices.ts';
import project from '../../package.json' with { type: 'json' };

const NONE = { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };
const cost = (model, usage, { prices = new Prices(), day = '2026-06-01', api } = {}) =>
  prices.costOf({ model, api, at: Date.parse(day), usage: { ...NONE, ...usage } });

test('the stated version is the bundled one, so that its date gets updated with it', () => {
  expect(project.devDependencies[PRICE_LIST.source]).toBe(PRICE_LIST.version);
});

test('each cache lifetime has its price', () => {
  expect(cost('claude-sonnet-4-6', { cacheWrite: 3000, cacheWrite1h: 1000 })).toBeCloseTo(
    (2000 * 3.75 + 1000 * 6) / 1e6,
    9,
  );
});

test('a long context is priced at the tier in force on its day', () => {
  expect(cost('claude-opus-4-6', { input: 200_000 }, { day: '2026-02-10' })).toBeCloseTo(1);
  expect(cost('claude-opus-4-6', { input: 300_000 }, { day: '2026-02-10' })).toBeCloseTo(3);
  expect(cost('claude-opus-4-6', { input: 300_000 }, { day: '2026-04-01' })).toBeCloseTo(1.5);
});

test('a provider that is not in the list falls back on the price of the model’s maker', () => {
  expect(cost('gpt-5.4', { input: 100_000 }, { api: 'my-gateway' })).toBeCloseTo(0.25);
});

test('an unknown model has no price until the user gives one', () => {
  for (const model of ['house-model', 'constructor', 'unknown']) expect(cost(model, { input: 5 })).toBeUndefined();
  const prices = new Prices({ 'house-model': { input: 2, output: 8, cache_read: 0.5 } });
  expect(cost('house-model', { input: 1e6, cacheWrite: 1e6, cacheRead: 1e6, output: 1e6 }, { prices })).toBe(12.5);
});
