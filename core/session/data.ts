import { livePacks, readState } from '../installation/state.ts';
import type { Home } from '../system/home.ts';

/** Where a file of an installed pack's archive is, such as `data/modes/terse.md`. */
export function installedFile(home: Home, pack: string, entry: string): string | undefined {
  const stored = livePacks(readState(home)).get(pack)?.stored;
  const holder = stored?.find(({ entries }) => Object.hasOwn(entries, entry));
  return holder && home.folder('artifacts', holder.id, entry);
}
