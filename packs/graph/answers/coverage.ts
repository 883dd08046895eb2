import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { counted, grouped } from '../../../core/kernel/text.ts';
import { HIDDEN } from '../files/secrets.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { languageOf } from '../syntax/languages/registry.ts';
import type { PathFilter } from './scope.ts';

export interface Coverage {
  /** How many files were looked in. */
  files: number;
  /** By reason, with the first few paths. Those that a host's rules deny are counted and never named. */
  leftOut: { reason: string; count: number; paths: string[] }[];
}

/** Where a question looked. */
export interface SearchArea {
  root: string;
  isChosen: PathFilter;
  isVisible: PathFilter;
  /** It was answered from syntax, which only files in a known language have. */
  needsSyntax?: boolean;
}

const NAMED = 3;
const CHILD = 'child repositories, each to be asked as root';
/** Looking for checkouts in ignored folders opens no more folders than this. */
const MAX_OPENED = 300;

/** "Not found" is true only of what was looked in, so an empty answer says what that was. */
export function coverageOf(snapshot: Snapshot, { root, isChosen, isVisible, needsSyntax }: SearchArea): Coverage {
  const chosen = [...snapshot.files.values()].filter(({ path }) => isChosen(path));
  const visible = chosen.filter(({ path }) => isVisible(path));
  const read = visible.filter(({ path }) => !needsSyntax || languageOf(path));
  const skipped = snapshot.skipped().filter(({ path }) => isChosen(path));
  const shown = skipped.filter(({ path }) => isVisible(path));
  const ignored = shown.flatMap(({ path, reason }) => (reason === 'ignored' && path.endsWith('/') ? path : []));
  const children = new Set([
    ...shown.flatMap(({ path, reason }) => (reason === 'nested repository' ? path : [])),
    ...checkoutsIn(root, ignored).filter(isVisible),
  ]);
  const masked = new Set(needsSyntax ? [] : snapshot.filesWith(HIDDEN));
  const rows = [
    ...[...children].map((path) => ({ path, reason: CHILD })),
    // Folders first, since they hide the most.
    ...shown
      .filter(({ path }) => !children.has(path))
      .sort((a, b) => Number(b.path.endsWith('/')) - Number(a.path.endsWith('/'))),
    ...read.flatMap(({ path, partial }) => (needsSyntax && partial ? { path, reason: 'parsed in part' } : [])),
    ...read.flatMap((file) => (masked.has(file) ? { path: file.path, reason: 'secrets hidden in' } : [])),
  ];
  const named = [...Map.groupBy(rows, ({ reason }) => reason)].map(([reason, found]) => ({
    reason,
    count: found.length,
    paths: found.slice(0, NAMED).map(({ path }) => path),
  }));
  const unnamed = [
    { reason: 'in no language that is parsed', count: visible.length - read.length, paths: [] },
    {
      reason: "denied by the user's rules",
      count: chosen.length - visible.length + skipped.length - shown.length,
      paths: [],
    },
  ];
  return { files: read.length, leftOut: [...named, ...unnamed.filter(({ count }) => count > 0)] };
}

export function coverageText({ files, leftOut }: Coverage): string {
  const parts = leftOut.map(({ reason, count, paths }) => {
    if (paths.length === 0) return `${counted(count, 'path')} ${reason}`;
    const more = count > paths.length ? ` and ${grouped(count - paths.length)} more` : '';
    return `${reason}: ${paths.map((path) => (/\s/.test(path) ? JSON.stringify(path) : path)).join(', ')}${more}`;
  });
  const looked = files > 0 ? `Looked in ${counted(files, 'file')}.` : 'There was no file to look in.';
  return parts.length > 0 ? `${looked} Left out: ${parts.join('; ')}.` : looked;
}

/** The walk does not enter an ignored folder, and a workspace often ignores the checkouts that it holds. */
function checkoutsIn(root: string, folders: readonly string[]): string[] {
  const queue = folders.map((path) => ({ path, depth: 0 }));
  const found: string[] = [];
  for (const [at, { path, depth }] of queue.entries()) {
    if (at === MAX_OPENED) break;
    if (existsSync(join(root, path, '.git'))) found.push(path);
    else if (depth < 2 && !path.endsWith('node_modules/'))
      for (const name of foldersIn(join(root, path))) queue.push({ path: `${path}${name}/`, depth: depth + 1 });
  }
  return found;
}

function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  } catch {
    return [];
  }
}
