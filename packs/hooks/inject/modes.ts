import { join } from 'node:path';
import { ToolkitError } from '../../../core/errors.ts';
import { decodeText, readIfPresent } from '../../../core/files/read.ts';
import type { Home } from '../../../core/installation/home.ts';
import { installedFile } from '../../../core/packs/data.ts';

const FRONT_MATTER = /^---\n[\s\S]*?\n---\n/;

export function modesFolder(home: Home): string {
  return home.folder('packs', 'hooks', 'modes');
}

/** The user's own file wins over ours of the same name. Line ends are made equal, so the bytes are the same anywhere. */
export function readMode(home: Home, name: string): string {
  const own = join(modesFolder(home), `${name}.md`);
  const bytes = readIfPresent(own) ?? readIfPresent(installedFile(home, 'hooks', `data/modes/${name}.md`) ?? own);
  const text = bytes && decodeText(bytes).replaceAll('\r\n', '\n').replace(FRONT_MATTER, '').trim();
  if (text) return text;
  throw new ToolkitError(bytes ? `The mode "${name}" is empty.` : `There is no mode named "${name}".`, {
    next: `Write it in ${own}, or take it out of hooks.inject.modes.`,
  });
}
