// Sets each arm against the bare host, and `replay` of the same conversations against that.

import { sum } from '../../core/sum.ts';
import { savedShare, savingInterval } from '../../engines/statistics.ts';
import { report } from '../figures.ts';
import { BARE, partsOf } from './arm.ts';
import { replayed } from './replayed.ts';

const POINTS_APART = 3;
/** What these packs have to reach on all sets together. */
const TARGETS = {
  'hooks,compact': {
    saved: { atLeast: 24 },
    worst: { atLeast: -5 },
    requests: { atMost: 6 },
    summaries: { atMost: 0 },
    ahead: { atLeast: 5 },
  },
};
/** The best that the host's own settings do. */
const SMALL_WINDOW = 'autoCompactWindow=200000';

export async function reportOn(sets, arms, model) {
  const together = {
    dir: 'All together',
    conversations: sets.flatMap(({ conversations }) => conversations),
    bills: Object.fromEntries(arms.map((arm) => [arm, sets.flatMap(({ bills }) => bills[arm])])),
  };
  const shown = sets.length > 1 ? [...sets, together] : sets;
  for (const { dir, conversations, bills } of shown) {
    console.log(`\n${dir}: ${conversations.length} conversations`);
    for (const arm of arms) {
      const total = (key, of = arm) => sum(bills[of], (bill) => bill[key]);
      const counts = ['requests', 'summaries', 'rereads'].map((key) => `${total(key)} ${key}`).join(', ');
      report(`${arm}: bill`, total('costUsd'), `dollars; ${counts}`);
      if (arm === BARE) continue;

      const targets = (bills === shown.at(-1).bills && TARGETS[arm]) || {};
      const pairs = bills[BARE].map(({ costUsd }, at) => ({ cost: costUsd, saved: costUsd - bills[arm][at].costUsd }));
      const saved = 100 * savedShare(pairs);
      const interval = savingInterval(pairs)?.map((share) => (100 * share).toFixed(1));
      report(`${arm}: saved`, saved, interval ? `% (${interval.join(' to ')})` : '%', targets.saved);
      const worst = 100 * Math.min(...pairs.map((pair) => savedShare([pair])));
      report(`${arm}: saved in its worst conversation`, worst, '%', targets.worst);
      report(`${arm}: more requests`, 100 * (total('requests') / total('requests', BARE) - 1), '%', targets.requests);
      report(`${arm}: more summaries`, total('summaries') - total('summaries', BARE), '', targets.summaries);
      if (bills[SMALL_WINDOW] && arm !== SMALL_WINDOW) {
        const ahead = (100 * (total('costUsd', SMALL_WINDOW) - total('costUsd'))) / total('costUsd', BARE);
        report(`${arm}: ahead of the small window`, ahead, 'points', targets.ahead);
      }

      const { packs, settings } = partsOf(arm);
      if (Object.keys(settings).length > 0) continue;
      const files = conversations.map(({ file }) => file);
      const priced = 100 * (await replayed(files, packs, { model })).saved.net.costShare;
      report(`${arm}: saved by replay`, priced, '%');
      report(`${arm}: apart`, Math.abs(priced - saved), 'points', { atMost: POINTS_APART });
    }
  }
}
