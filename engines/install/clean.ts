import { statsMaxDays } from '../../core/config/settings.ts';
import { readState } from '../../core/installation/state.ts';
import { openStore, storeExists } from '../../core/store/store.ts';
import type { Context } from '../context.ts';
import { sweepArchive } from '../retention/sweep.ts';
import { withLock } from './apply/lock.ts';
import { leftovers, sweep } from './apply/sweep.ts';

export interface Cleaned {
  removed: string[];
  expired: number;
}

/** Deletes what nothing uses. The previous version stays, since `rollback` needs it. */
export async function clean(context: Context, dryRun: boolean): Promise<Cleaned> {
  const { home } = context;
  if (!home.exists) return { removed: [], expired: 0 };
  const work = async (): Promise<Cleaned> => {
    const state = readState(home);
    const removed = leftovers(home, state);
    if (!dryRun) sweep(home, state);
    return { removed, expired: storeExists(home) ? await expireArchive(context, dryRun) : 0 };
  };
  return dryRun ? work() : withLock(context, work);
}

async function expireArchive({ home, config, env }: Context, dryRun: boolean): Promise<number> {
  using store = openStore(home, config());
  const expired = await sweepArchive(home, store, env, { dryRun });
  if (dryRun) return expired;
  store.db
    .transaction(() => {
      store.trace.expire();
      store.measurements.expire();
      store.holdouts.expire(config().get(statsMaxDays));
    })
    .immediate();
  store.compact();
  return expired;
}
