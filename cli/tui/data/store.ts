import { openStore, type Store, storeExists } from '../../../core/store/store.ts';
import type { Context } from '../../../engines/context.ts';

/** The store is not held open, so that a purge or a repair in another terminal is seen. Looking creates none. */
export function fromStore<T>({ home, config }: Context, read: (store: Store) => T): T | undefined {
  if (!storeExists(home)) return undefined;
  using store = openStore(home, config());
  return read(store);
}
