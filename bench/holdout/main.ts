// `holdout`: how often the comparison with a holdout is wrong, and how soon it is right, in seeded simulations.
import { changeInterval } from '../../engines/holdout/difference.ts';
import { seededRandom } from '../../engines/statistics.ts';
import { report } from '../figures.ts';
import { conversations, covers, stopsAt, USUAL } from './users.ts';

const [USERS, CONVERSATIONS, BETWEEN_LOOKS] = [500, 1000, 20];
const WIDE = { prompts: USUAL.prompts, cost: 2 };
const random = seededRandom(2026);
const ofUsers = (count, terms, measure) =>
  Array.from({ length: USERS }, () => measure(conversations(random, count, terms)));
const percentOf = (values, test) => (100 * values.filter(test).length) / values.length;

const harmless = {
  'no effect': {},
  'no effect, wilder costs': { spread: WIDE },
  'no effect, costs and share rise': { drift: (n) => (n < 300 ? 1 : 3), share: (n) => (n < 300 ? 0.5 : 0.1) },
  'a saving of 20%': { factor: () => 0.8 },
};
for (const [name, terms] of Object.entries(harmless)) {
  const stops = ofUsers(CONVERSATIONS, terms, (all) => stopsAt(all, BETWEEN_LOOKS));
  report(`false alarms: ${name}`, percentOf(stops, Number.isFinite), '% of users', { atMost: 5 });
}

for (const share of [0.1, 0.5]) {
  for (const factor of [1.25, 1.5, 2]) {
    const stops = ofUsers(CONVERSATIONS, { factor: () => factor, share: () => share }, (all) =>
      stopsAt(all, BETWEEN_LOOKS),
    );
    const within = [100, 300, 1000].map((count) => percentOf(stops, (stop) => stop <= count).toFixed(0));
    console.log(
      `holdout ${share}, ${factor} times the cost: stopped for ${within.join('%, ')}% by 100, 300, 1,000 conversations`,
    );
  }
}

const savings = {
  '120 conversations': [120, {}],
  '120, wilder costs': [120, { spread: WIDE }],
  '400 conversations': [400, {}],
};
for (const [name, [count, terms]] of Object.entries(savings)) {
  const held = ofUsers(count, { ...terms, factor: () => 0.75 }, (all) => covers(all, 0.75));
  report(
    `intervals that hold the truth: ${name}`,
    percentOf(
      held.filter((one) => one !== undefined),
      Boolean,
    ),
    '%',
    { atLeast: 93 },
  );
}
for (const [count, share] of [
  [400, 0.1],
  [1000, 0.1],
  [400, 0.5],
]) {
  const highs = ofUsers(count, { factor: () => 0.75, share: () => share }, (all) => changeInterval(all)?.[1] ?? 0);
  report(
    `a saving of 25% shows: ${count}, holdout ${share}`,
    percentOf(highs, (high) => high < 0),
    '% of users',
  );
}
