import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { ToolkitError } from '../../../core/errors.ts';
import { grouped } from '../../../core/kernel/text.ts';
import { MARKER } from '../../../core/system/home.ts';
import { IGNORE_FILES, type IgnoreRules, isIgnored, outerIgnoreFiles, withRules } from './ignores.ts';
import { pacer } from './pace.ts';
import { type SkipReason, skipByName, skipFolder } from './skip.ts';

const MAX_ENTRIES = 500_000;
const VERSION_CONTROL = new Set(['.git', '.hg', '.svn', '.jj']);

/** A file to read, or a file or folder that is skipped. Paths have forward slashes, and a folder's ends in one. */
export type WalkEntry = { path: string; stat: Stats; skip?: undefined } | { path: string; skip: SkipReason };

export interface WalkOptions {
  /** Only this file or folder, with the result that a whole walk would give for it. */
  under?: string;
  /** Called before a folder is listed, so that a watcher misses nothing. */
  onFolder?(path: string): void;
}

export function isVersionControl(path: string): boolean {
  return path.split('/').some((name) => VERSION_CONTROL.has(name));
}

/** What is below `root`, by its ignore files and by name. No link is followed, and no file is opened. */
export async function walk(root: string, { under = '', onFolder }: WalkOptions = {}): Promise<WalkEntry[]> {
  const entries: WalkEntry[] = [];
  const pause = pacer();

  /** While `trail` has names, only the way to `under` is followed, and nothing is reported. */
  const enter = async (base: string, outer: IgnoreRules, trail: readonly string[]): Promise<void> => {
    const isOnTheWay = trail.length > 0;
    if (!isOnTheWay) onFolder?.(base);
    const names = isOnTheWay ? trail.slice(0, 1) : namesIn(join(root, base));
    if (!names) return void entries.push({ path: base || './', skip: 'unreadable' });
    const ignoreFiles = IGNORE_FILES.filter((name) => isOnTheWay || names.includes(name));
    const rules = withRules(
      outer,
      base,
      ignoreFiles.map((name) => join(root, base, name)),
    );

    for (const name of names) {
      const stat = VERSION_CONTROL.has(name) ? undefined : statOf(join(root, base, name));
      // A name that is not UTF-8 is listed with a stand-in, by which it cannot be opened.
      if (!stat && !isOnTheWay && name.includes('\uFFFD')) entries.push({ path: base + name, skip: 'unreadable' });
      if (!stat) continue;
      const path = stat.isDirectory() ? `${base}${name}/` : base + name;
      const skip = isIgnored(rules, path) ? 'ignored' : reasonToSkip(join(root, path), name, stat);
      if (!skip && stat.isDirectory()) await enter(path, rules, trail.slice(1));
      else if (trail.length <= 1) entries.push(skip ? { path, skip } : { path, stat });
      if (entries.length > MAX_ENTRIES) {
        throw new ToolkitError(`${root} has more than ${grouped(MAX_ENTRIES)} files.`, {
          next: 'Name a folder of it as the root, or list what can be left out in an .ignore file.',
        });
      }
      await pause();
    }
  };

  await enter('', withRules([], '', outerIgnoreFiles(root)), under.split('/').filter(Boolean));
  return entries;
}

function reasonToSkip(path: string, name: string, stat: Stats): SkipReason | undefined {
  if (stat.isSymbolicLink()) return 'link';
  // Our own data dir may be inside a repository.
  if (stat.isDirectory() && existsSync(join(path, MARKER))) return 'generated';
  if (stat.isDirectory()) return existsSync(join(path, '.git')) ? 'nested repository' : skipFolder(name);
  return stat.isFile() ? skipByName(name) : 'unreadable';
}

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder).sort();
  } catch {
    return undefined;
  }
}
