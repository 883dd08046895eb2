import { openStore, type Store, storeExists } from '../core/store/store.ts';
import type { Context } from './context.ts';

/** For a command that only looks at the store, and so must not create one. */
export function openIfPresent({ home, config }: Pick<Context, 'home' | 'config'>): Store | undefined {
  return storeExists(home) ? openStore(home, config()) : undefined;
}
