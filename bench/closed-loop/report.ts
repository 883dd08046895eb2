// Sets each arm against the bare host, and `replay` of the same conversations against that.

import { sum } from '../../core/sum.ts';
import { savedShare, savingInterval } from '../../engines/statistics.ts';
import { report } from '../figures.ts';
import { BARE, partsOf } from './arm.ts';
import { replayedShare } from './replayed.ts';

const POINTS_APART = 3;

export async function reportOn(sets, arms, model) {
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
      const saved = 100 * savedShare(pairs);
      const interval = savingInterval(pairs)?.map((share) => (100 * share).toFixed(1));
      report(`${arm}: saved`, saved, interval ? `% (${interval.join(' to ')})` : '%');
      report(
        `${arm}: saved in its worst conversation`,
        100 * Math.min(...pairs.map((pair) => savedShare([pair]))),
        '%',
      );

      const { packs, settings } = partsOf(arm);
      if (Object.keys(settings).length > 0) continue;
      const files = conversations.map(({ file }) => file);
      const replayed = 100 * (await replayedShare(files, packs, model));
      report(`${arm}: saved by replay`, replayed, '%');
      report(`${arm}: apart`, Math.abs(replayed - saved), 'points', { atMost: POINTS_APART });
    }
  }
}
