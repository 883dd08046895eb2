import { ToolkitError } from '../../../core/errors.ts';
import { findInstalledFile } from '../../../core/installation/pack-files.ts';
import type { ContextItem } from '../../../core/kernel/inject.ts';
import type { PackContext } from '../../../core/session/context.ts';
import { readIfPresent } from '../../../core/system/files/read.ts';
import type { Home } from '../../../core/system/home.ts';
import { exactText } from '../../../core/text/decode.ts';
import { splitFrontMatter, withLineFeeds } from '../../../core/text/front-matter.ts';
import { injectModes } from '../settings.ts';

const PRIORITY = 80;

/** The modes that are switched on, in their order. One that cannot be read does not stop the others. */
export function chosenModes({ home, config }: PackContext): { items: ContextItem[]; faults: unknown[] } {
  const faults: unknown[] = [];
  const items = [...new Set(config.get(injectModes))].flatMap((id, at, all) => {
    try {
      return { id, priority: PRIORITY - at / all.length, text: readMode(home, id) };
    } catch (error) {
      faults.push(error);
      return [];
    }
  });
  return { items, faults };
}

/** The user's own file wins over ours of the same name. Line ends are made equal, so the bytes are the same anywhere. */
function readMode(home: Home, name: string): string {
  const own = home.folder('packs', 'hooks', 'modes', `${name}.md`);
  const bytes = readIfPresent(own) ?? readIfPresent(findInstalledFile(home, 'hooks', `data/modes/${name}.md`) ?? own);
  const text = bytes && withLineFeeds(splitFrontMatter(exactText(bytes, own)).body).trim();
  if (text) return text;
  throw new ToolkitError(bytes ? `The mode "${name}" is empty.` : `There is no mode named "${name}".`, {
    next: `Write it in ${own}, or take it out of hooks.inject.modes.`,
  });
}
