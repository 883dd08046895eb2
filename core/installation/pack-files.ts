import { ToolkitError } from '../errors.ts';
import type { Home } from '../system/home.ts';
import { livePacks, readState } from './state.ts';

/** Where a file of an installed pack's archive is now. An update moves it, so ask when it is needed. */
export function installedFile(home: Home, pack: string, entry: string): string {
  const holder = livePacks(readState(home))
    .get(pack)
    ?.stored.find(({ entries }) => entry in entries);
  if (!holder)
    throw new ToolkitError(`The ${pack} pack has no file ${entry}.`, {
      next: `Install it: toolkit plugin install ${pack}`,
    });
  return home.folder('artifacts', holder.id, entry);
}
