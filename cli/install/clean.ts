import { readState } from '../../core/installation/state.ts';
import { openStore, storeExists } from '../../core/store/store.ts';
import { withLock } from './apply/lock.ts';
import { leftovers, sweep } from './apply/sweep.ts';
import type { Context } from './context.ts';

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
    return { removed, expired: storeExists(home) ? expireArchive(context, dryRun) : 0 };
  };
  return dryRun ? work() : withLock(context, work);
}

function expireArchive({ home, config }: Context, dryRun: boolean): number {
  using store = openStore(home, config());
  store.db.exec('BEGIN IMMEDIATE');
  const expired = store.archive.expire();
  store.trace.expire();
  store.measurements.expire();
  store.db.exec(dryRun ? 'ROLLBACK' : 'COMMIT');
  if (!dryRun) store.compact();
  return expired;
}
