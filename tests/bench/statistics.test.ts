import { describe, expect, test } from 'vitest';
import { reportLines } from '../../cli/views/abtest/report.ts';
import { Prices } from '../../core/prices/prices.ts';
import { pendingIn } from '../../engines/abtest/results.ts';
import { readingOf } from '../../engines/abtest/run/meter.ts';
import { criticalValue, wilson } from '../../engines/abtest/score/intervals.ts';
import { reportOf } from '../../engines/abtest/score/report.ts';

const upTo = (count) => [...Array(count).keys()];

/** `runOf(task, arm, repeat)` gives a run's `cost`, and its `outcome` unless it passed. */
function resultsOf({ tasks = 8, repeats = 3, arms = 2, gateway = null }, runOf) {
  const runs = upTo(tasks).flatMap((task) =>
    upTo(arms).flatMap((arm) =>
      upTo(repeats).map((repeat) => {
        const { cost, outcome = 'passed' } = runOf(task, arm, repeat);
        const costs = { costUsd: cost, coldCostUsd: cost, chargedUsd: cost };
        return { task: `t${task}`, arm: `a${arm}`, repeat: repeat + 1, outcome, turns: 5, expands: 0, ...costs };
      }),
    ),
  );
  return {
    ...{ host: 'claude', model: 'm', gateway, repeats, runs },
    arms: upTo(arms).map((arm) => ({ name: `a${arm}`, packs: [] })),
    tasks: upTo(tasks).map((task) => ({ name: `t${task}` })),
  };
}

let seed = 7;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
/** Log-normal, with a mean of 1. */
const scatter = (spread) => Math.exp(spread * normal() - spread ** 2 / 2);

/** The share of simulated benches with each verdict. Tasks differ in cost, in difficulty, and in what an arm does to them. */
function verdictRates(
  { pass = 0.8, noise = 0.3, taskSpread = 0.8, armSpread = 0, cost = 1, passes = 1, ...shape },
  benches,
) {
  seed = 7;
  const rates = { keep: 0, drop: 0, any: 0 };
  for (const _ of upTo(benches)) {
    const tasks = upTo(shape.tasks).map(() => ({
      usd: scatter(taskSpread),
      chance: 1 - 2 * (1 - pass) * random(),
      effects: upTo(shape.arms ?? 2).map(() => scatter(armSpread)),
    }));
    const results = resultsOf(shape, (task, arm) => ({
      cost: tasks[task].usd * tasks[task].effects[arm] * scatter(noise) * (arm ? cost : 1),
      outcome: random() < tasks[task].chance * (arm ? passes : 1) ? 'passed' : 'failed',
    }));
    const verdicts = reportOf(results).comparisons.map(({ verdict }) => verdict);
    for (const verdict of ['keep', 'drop']) if (verdicts.includes(verdict)) rates[verdict] += 1 / benches;
    if (verdicts.some((verdict) => verdict !== 'cannot tell')) rates.any += 1 / benches;
  }
  return rates;
}

describe('in simulated benches', () => {
  test.each([
    ['five tasks, run once', { tasks: 5, repeats: 1 }],
    ['tasks that always pass', { tasks: 6, pass: 1 }],
    ['a few tasks that cost most of the money', { tasks: 8, pass: 1, taskSpread: 1.5, noise: 0.6 }],
    ['an arm that helps some tasks and hurts others', { tasks: 6, repeats: 10, pass: 1, armSpread: 0.4 }],
    ['many hard tasks', { tasks: 20, pass: 0.6 }],
    ['four arms', { tasks: 10, arms: 4 }],
    ['an arm that saves only what it loses in passes', { tasks: 6, pass: 1, noise: 0.02, cost: 0.93, passes: 0.93 }],
  ])('no real difference gets a verdict in at most 1 of 20: %s', (_, world) => {
    const rates = verdictRates(world, 500);
    expect(rates.any).toBeLessThanOrEqual(0.05);
    expect(rates.keep).toBeLessThanOrEqual(0.025);
  });

  test.each([
    [6, 0.7, 0.2],
    [20, 0.7, 0.95],
    [20, 0.85, 0.35],
    [50, 0.85, 0.8],
  ])('with %d tasks, an arm at %d of the cost is kept about %d of the time', (tasks, cost, share) => {
    expect(verdictRates({ tasks, cost, pass: 0.95 }, tasks < 10 ? 1000 : 200).keep).toBeCloseTo(share, 1);
  });

  test('an arm that is dearer, or cheap because it gives up, is dropped', () => {
    const world = { tasks: 20, pass: 0.95 };
    expect(verdictRates({ ...world, cost: 1.4 }, 50).drop).toBeGreaterThan(0.8);
    expect(verdictRates({ ...world, cost: 0.3, passes: 0.6 }, 50).drop).toBeGreaterThan(0.8);
  });
});

test('intervals agree with the printed tables', () => {
  const table = { 1: 12.706, 2: 4.303, 4: 2.776, 5: 2.571, 30: 2.042 };
  for (const [freedom, reach] of Object.entries(table))
    expect(criticalValue(0.95, Number(freedom))).toBeCloseTo(reach, 3);
  expect(criticalValue(0.99, 9)).toBeCloseTo(3.25, 3);
  expect(wilson(1, 10, 0.95)).toEqual([expect.closeTo(0.722, 2), 1]);
});

const halved = (task, arm) => ({ cost: (1 + task / 4) / (arm ? 2 : 1) });
const comparisonOf = (...args) => reportOf(resultsOf(...args)).comparisons[0];

test('pairing sees a saving that the spread of the tasks would hide', () => {
  const { arms, comparisons } = reportOf(resultsOf({}, halved));
  expect(arms[1].costPerPassUsd.value).toBeCloseTo(0.9375);
  expect(comparisons[0]).toMatchObject({ verdict: 'keep', change: { costPerPass: { value: expect.closeTo(-0.5) } } });
  expect(comparisons[0].change.passRate.interval[0]).toBeLessThan(-0.1);
});

test('failed runs are paid for by the passed ones, and an arm that passes nothing has no cost per pass', () => {
  const outcomeOf = (arm, repeat) => (arm || repeat ? 'failed' : 'passed');
  const report = reportOf(resultsOf({}, (_, arm, repeat) => ({ cost: 1, outcome: outcomeOf(arm, repeat) })));
  expect(report.arms.map(({ costPerPassUsd }) => costPerPassUsd.value)).toEqual([expect.closeTo(3), null]);
  expect(report.comparisons[0]).toMatchObject({ verdict: 'drop', reason: 'it passes fewer tasks' });
  expect(reportLines(report).join()).not.toMatch(/NaN|Infinity/);
});

test.each([
  ['too few tasks', { tasks: 4, repeats: 20 }, undefined, '5 tasks or more'],
  ['too few runs to speak for the pass rate', { repeats: 1 }, undefined, 'may pass far fewer'],
  ['a base URL that is not the provider', { gateway: 'http://127.0.0.1:1' }, undefined, 'no saving'],
  ['runs that are left', {}, 'interrupted', 'not finished'],
  ['many runs that could not be scored', {}, 'error', 'only 16 of 24'],
])('half the cost is still "cannot tell" with %s', (_, shape, outcome, reason) => {
  const runOf = (task, arm, repeat) => ({ ...halved(task, arm), ...(arm && repeat === 2 && { outcome }) });
  expect(comparisonOf(shape, runOf)).toMatchObject({ verdict: 'cannot tell', reason: expect.stringContaining(reason) });
});

test('no more is spent on an arm whose packs never run, nor on a baseline that is left alone', () => {
  const pendingWith = (arms) => {
    const results = resultsOf({ tasks: 2, repeats: 2, arms }, (_, arm) => ({
      cost: 1,
      outcome: arm === 1 ? 'inert' : 'passed',
    }));
    return [...pendingIn({ ...results, runs: results.runs.filter(({ repeat }) => repeat === 1) })];
  };
  expect(pendingWith(3).map((key) => JSON.parse(key)[1])).toEqual(['a0', 'a0', 'a2', 'a2']);
  expect(pendingWith(2)).toEqual([]);
});

test('a run that finds the cache warm is scored as one that does not', () => {
  const request = (at, cacheWrite, cacheRead) => ({
    ...{ at, model: 'm' },
    usage: { input: 0, cacheWrite, cacheWrite1h: 0, cacheRead, output: 0 },
  });
  const prices = new Prices({ m: { input: 1, output: 1, cache_write: 2, cache_read: 0.1 } });
  const [cold, warm] = [0, 800_000].map((read) =>
    readingOf([request(1, 1e6 - read, read), request(2, 0, 1e6)], prices),
  );
  expect([cold.costUsd, cold.coldCostUsd, warm.costUsd, warm.coldCostUsd]).toEqual(
    [2.1, 2.1, 0.58, 2.1].map((usd) => expect.closeTo(usd)),
  );
});
