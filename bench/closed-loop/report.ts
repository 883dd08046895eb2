import { savingInterval } from '../../cli/measure/statistics.ts';
import { sum } from '../../core/sum.ts';
import { report } from '../figures.ts';
import { BARE } from './arm.ts';

export async function reportOn(sets, arms) {
  const together = {
    dir: 'All together',
    conversations: sets.flatMap(({ conversations }) => conversations),
    bills: Object.fromEntries(arms.map((arm) => [arm, sets.flatMap(({ bills }) => bills[arm])])),
  };
  for (const { dir, conversations, bills } of sets.length > 1 ? [...sets, together] : sets) {
    console.log(`\n${dir}: ${conversations.length} conversations`);
    for (const arm of arms) {
      const total = (key) => sum(bills[arm], (bill) => bill[key]);
      const counts = ['requests', 'summaries', 'rereads'].map((key) => `${total(key)} ${key}`).join(', ');
      report(`${arm}: bill`, total('costUsd'), `dollars; ${counts}`);
      if (arm === BARE) continue;
      const pairs = bills[BARE].map(({ costUsd }, at) => ({ cost: costUsd, saved: costUsd - bills[arm][at].costUsd }));
      const saved = (100 * sum(pairs, (pair) => pair.saved)) / sum(pairs, ({ cost }) => cost);
      const interval = savingInterval(pairs)?.map((share) => (100 * share).toFixed(1));
      report(`${arm}: saved`, saved, interval ? `% (${interval.join(' to ')})` : '%');
      report(`${arm}: saved in its worst conversation`, Math.min(...pairs.map((p) => (100 * p.saved) / p.cost)), '%');
    }
  }
}
