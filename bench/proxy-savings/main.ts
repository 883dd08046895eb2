// npm run bench -- proxy-savings TRANSCRIPTS [--sweep]
import { parseArgs } from 'node:util';
import { report } from '../figures.ts';
import { figuresOf, openPricing } from './pricing.ts';

const SWEEP = [
  {},
  ...[1, 3, 10, 20].map((age) => ({ age, staleAge: Math.min(age, 3) })),
  ...[1, 5].map((staleAge) => ({ staleAge })),
  ...[2000, 5000].map((minBytes) => ({ minBytes })),
  { inputs: false },
];

const { values, positionals } = parseArgs({ options: { sweep: { type: 'boolean' } }, allowPositionals: true });
if (positionals.length === 0) throw new Error('Give the folder that holds the transcripts.');
const { trialsOf } = await openPricing(positionals, ['hooks', 'proxy']);

for (const bound of [true, false]) {
  const title = bound ? 'bound' : 'unbound';
  if (values.sweep) {
    const rounded = ({ interval: _interval, ...figures }) =>
      Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toFixed(1))]));
    const rows = SWEEP.map((rules) => [
      `${title} ${JSON.stringify(rules)}`,
      rounded(figuresOf(trialsOf(bound, rules))),
    ]);
    console.table(Object.fromEntries(rows));
    continue;
  }
  const trials = trialsOf(bound);
  const { cost, input, atTen, likelyRate, atLikely, dearest, interval } = figuresOf(trials);
  report(`${title}: bill saved`, cost, '%', { atLeast: 15 });
  if (interval)
    console.log(`  95% interval over sessions: ${interval.map((end) => (100 * end).toFixed(1)).join(' to ')}`);
  report(`${title}: input tokens saved`, input, '%', { atLeast: 20 });
  report(`${title}: bill saved at 10% fetch-back`, atTen, '%', { atLeast: 8 });
  report(`${title}: likely fetch-back`, likelyRate, '%');
  report(`${title}: bill saved at that rate`, atLikely, '%');
  report(`${title}: dearest conversation`, dearest, '% more', { atMost: 10 });
  for (const [host, own] of Map.groupBy(trials, ({ thread }) => thread.host)) {
    report(`${title}: bill saved, ${host} alone`, figuresOf(own).cost, '%');
  }
}
