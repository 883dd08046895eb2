import { calcPrice } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { PRICE_LIST, Prices } from '../../core/prices/prices.ts';
import { SUPPLEMENT } from '../../core/prices/supplement.ts';
import project from '../../package.json' with { type: 'json' };
import { Sandbox } from '../harness/sandbox.ts';
import { claude, jsonl } from './transcripts.ts';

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

/** Input, write, one-hour write, read and output. */
const ratesOf = (model, { overrides, method = 'ratesFor', ...terms } = {}) => {
  const request = { model, api: 'anthropic', at: Date.parse('2026-06-01'), usage: NONE, ...terms };
  const rates = new Prices(overrides)[method](request);
  return rates && Object.values(rates).map((rate) => Number(rate.toFixed(6)));
};

test('the supplement holds only what the data set lacks', () => {
  expect([...SUPPLEMENT.keys()].filter((model) => calcPrice({}, model))).toEqual([]);
});

test.each([
  ['eu.anthropic.claude-opus-4-7', 5.5],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 3.3],
  ['global.anthropic.claude-opus-5-6', 4],
  ['us.anthropic.claude-opus-5-6-v1[1m]', 4.4],
  // Bedrock's older models have no regional surcharge.
  ['apac.anthropic.claude-sonnet-4-20250514-v1:0', 3],
  ['arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-6-v1', 5.5],
  ['us.openai.gpt-6.3-astra', 8.8],
  ['claude-sonnet-4-5@20250929', 3],
  ['projects/p/locations/global/publishers/anthropic/models/claude-opus-5-6@default', 4],
  ['models/gemini-2.5-pro', 1.25],
  ['anthropic/claude-sonnet-4.5', 3],
  ['openrouter/anthropic/claude-opus-5.6', 4],
  ['claude-4.5-sonnet', 3],
  ['azure/gpt-5.4', 2.5],
  ['qwen/qwen3-coder:free', 0],
  ['claude-opus-5-6[fast]', 8],
  ['claude-opus-4-6[fast]', 30],
  ['anthropic/claude-opus-4.8-fast', 10],
  ['openai/gpt-6.3-astra-fast', 16],
  ['arn:aws:bedrock:us-east-1:1:application-inference-profile/a1b2', undefined],
  ['us.anthropic.claude-opus-9', undefined],
  ['claude-sonnet-4-6[fast]', undefined],
])('%s has an input price of %s', (model, input) => {
  expect(ratesOf(model)?.[0]).toBe(input);
});

test('a service tier has its price on a new model, and on a day before the data set knew of tiers', () => {
  expect(ratesOf('gpt-6.3-astra', { api: 'openai', tier: 'priority' })).toEqual([16, 20, 20, 0.8, 80]);
  expect(ratesOf('gpt-6.3-astra', { api: 'openai', tier: 'flex' })[0]).toBe(4);
  expect(ratesOf('gpt-5.5', { api: 'openai', tier: 'priority' })[0]).toBe(12.5);
});

test('gemini-3-flash is another model at Google than at a gateway', () => {
  expect(['google', 'vercel'].map((api) => ratesOf('gemini-3-flash', { api })[0])).toEqual([1.5, 0.5]);
});

test('a region adds a tenth to the tokens, and nothing to the fee for a web search', () => {
  const request = { model: 'claude-opus-5-6', at: Date.now(), usage: { ...NONE, input: 1e6 } };
  expect(new Prices().costOf({ ...request, region: 'us', webSearches: 3 })).toBeCloseTo(4.43, 9);
});

test.each([
  ['claude-opus-5-6', { input: 5 }, [5, 6.25, 10, 0.25, 20]],
  ['claude-opus-5-6', { output: 9 }, [4, 5, 8, 0.2, 9]],
  ['claude-sonnet-4-6', { input: 1, output: 2, cache_write: 3 }, [1, 3, 2, 0.1, 2]],
  ['claude-fable-9', { input: 16, output: 50 }, [16, 20, 32, 0.4, 50]],
  ['team-claude-opus', { input: 8 }, [8, 10, 16, 0.4, 40]],
  ['gpt-7', { input: 10, output: 20 }, [10, 12.5, 12.5, 0.5, 20]],
])('what a price for %s of %j leaves out comes from its family', (model, given, rates) => {
  expect(ratesOf(model, { overrides: { [model]: given } })).toEqual(rates);
});

test('a price reaches the model’s other ids and its fast mode, unless they have their own', () => {
  const overrides = {
    'claude-opus-5-6': { input: 1 },
    'claude-opus-5[fast]': { input: 7 },
    'claude-opus-5': { input: 2 },
  };
  const inputs = ['us.anthropic.claude-opus-5-6', 'claude-opus-5-6[fast]', 'claude-opus-5[fast]', 'claude-opus-5'];
  expect(inputs.map((model) => ratesOf(model, { overrides })[0])).toEqual([1, 2, 7, 2]);
});

test('output is never free for want of a price', () => {
  const prices = new Prices({ house: { input: 2 } });
  expect([cost('house', { input: 1e6 }, { prices }), cost('house', { output: 1 }, { prices })]).toEqual([2, undefined]);
});

test.each([
  ['claude-opus-5-6', [4, 5, 8, 0.2, 20]],
  ['us.anthropic.claude-sonnet-9', [3, 3.75, 6, 0.3, 15]],
  ['gpt-9-astra', [10, 12.5, 12.5, 1, 50]],
  ['house', [15, 18.75, 30, 1.5, 75]],
])('the dearest rates that %s may have', (model, rates) => {
  expect(ratesOf(model, { method: 'dearestRatesFor' })).toEqual(rates);
});

test('config set changes one rate of a model, whose name may have dots', async () => {
  const box = Sandbox.create();
  const path = box.write(
    't.jsonl',
    jsonl([claude.reply('m', { model: 'gpt-6.3-astra', input: 1e5, read: 1e5, output: 1e5 })]),
  );
  const dollars = async () => (await box.json(['stats', '--path', path])).totals.costUsd;
  await box.toolkit(['config', 'set', 'prices.gpt-6.3-astra.input', '5']);
  expect(await dollars()).toBeCloseTo(0.5 + 0.025 + 4, 9);
  await box.toolkit(['config', 'set', 'prices."gpt-6.3-astra".output', '10']);
  expect(await dollars()).toBeCloseTo(0.5 + 0.025 + 1, 9);
  expect(await box.json(['config', 'get', 'prices.gpt-6.3-astra.input'])).toMatchObject({ value: 5 });
  for (const wrong of [
    ['prices.m.inptu', '5'],
    ['prices.m', '5'],
    ['prices.m.input', '$5'],
  ])
    expect((await box.toolkit(['config', 'set', ...wrong])).exitCode).toBe(2);
});
