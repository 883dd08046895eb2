import { announcePresence } from '../../core/installation/presence.ts';
import { storeExists } from '../../core/store/store.ts';
import { reviewHoldouts } from '../../engines/holdout/review.ts';
import { createContext } from '../context.ts';

export async function runReview(): Promise<void> {
  const context = createContext();
  if (!storeExists(context.home)) return;
  // An uninstall waits for this process, which would otherwise write into the data dir after it.
  announcePresence(context.home);
  await reviewHoldouts(context);
}
