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

test.each([
  ['claude-opus-5-6', 0, [4, 5, 8, 0.2, 20]],
  ['claude-sonnet-5-6', 0, [2, 2.5, 4, 0.1, 10]],
  ['claude-fable-5-2', 0, [8, 10, 16, 0.2, 40]],
  ['gpt-6.3-astra', 272_000, [8, 10, 10, 0.4, 40]],
  ['gpt-6.2-astra', 272_001, [16, 20, 20, 0.8, 60]],
])('%s at a context of %i has its published rates', (model, input, rates) => {
  const found = new Prices().ratesFor({ model, at: Date.parse('2026-12-28'), usage: { ...NONE, input } });
  expect([found.input, found.cacheWrite, found.cacheWrite1h, found.cacheRead, found.output]).toEqual(rates);
});
