import { join } from 'node:path';
import { ToolkitError } from '../../../../core/errors.ts';
import { compare, counted } from '../../../../core/kernel/text.ts';
import { sum } from '../../../../core/sum.ts';
import { loadTokenCounter } from '../../../../core/tokens/count.ts';
import { type LoadedText, loadText, stampOf } from '../../files/text.ts';
import { statOf } from '../../files/walk.ts';
import { MAX_TEXT_BYTES, type RepoJob } from '../options.ts';
import { nameText } from '../output/names.ts';
import type { Exclusion, Warning } from '../receipts/common.ts';
import type { InventoryFile, InventoryGroup, InventoryTotals } from '../receipts/inventory.ts';
import { describe, looksSecret } from './describe.ts';
import { fileTypeOf } from './languages.ts';
import { countLines } from './lines.ts';
import { listFiles } from './list.ts';

export interface Scan {
  files: InventoryFile[];
  excluded: Exclusion[];
  warnings: Warning[];
  /** Reads a file again, since a repository's text may not fit in memory. */
  textOf(path: string): string;
}

/** Sees each file once, while its text is at hand. */
export type Visitor = (file: InventoryFile, text: string | undefined) => void | Promise<void>;

/** A longer line is data. It may be a single word, and tokenizing a word takes 70 times its size in memory. */
const MAX_LINE_LENGTH = 2_000_000;

export async function scan(job: RepoJob, output?: string, ...visitors: Visitor[]): Promise<Scan> {
  const [{ listed, excluded }, count] = await Promise.all([listFiles(job, output), loadTokenCounter(job.encoding)]);
  const load = (path: string): LoadedText => loadBounded(join(job.root, path));
  const files: InventoryFile[] = [];
  for (const { path, stat, skip: byName } of listed) {
    const { text, skip }: LoadedText = byName === 'secret' || byName === 'binary' ? { skip: byName } : load(path);
    const flag = looksSecret(path, text) ? 'secret' : skip && flagFor(skip);
    const file: InventoryFile = {
      ...describe(path, text, job.moduleDepth),
      ...(text !== undefined && countLines(text, fileTypeOf(path).commentSyntax)),
      bytes: stat.size,
      ...(text !== undefined && { tokens: count(text) }),
      ...(flag && { flag }),
    };
    files.push(file);
    for (const visit of visitors) await visit(file, text);
  }

  const stamps = new Map(listed.map(({ path, stat }) => [path, stampOf(stat)]));
  const textOf = (path: string): string => {
    const { text } = load(path);
    const stat = statOf(join(job.root, path));
    if (text !== undefined && stat && stampOf(stat) === stamps.get(path)) return text;
    throw new ToolkitError(`${nameText(path)} changed while it was being read.`, {
      next: 'Wait until nothing writes to it.',
    });
  };
  const unread = [
    ...files.filter(({ flag }) => flag === 'too-large' || flag === 'unreadable'),
    ...excluded.filter(({ reason }) => reason === 'unreadable'),
  ];
  return {
    files,
    excluded,
    textOf,
    warnings: warningAbout(unread, 'unread', 'could not be read, or has over 16 MB, or over 2 MB in a line'),
  };
}

function loadBounded(file: string): LoadedText {
  const loaded = loadText(file, MAX_TEXT_BYTES);
  const { text = '' } = loaded;
  const isData = text.length > MAX_LINE_LENGTH && text.split('\n').some(({ length }) => length > MAX_LINE_LENGTH);
  return isData ? { skip: 'too large' } : loaded;
}

function flagFor(skip: string): InventoryFile['flag'] {
  return skip === 'binary' ? skip : skip === 'too large' ? 'too-large' : 'unreadable';
}

/** One warning for all of `files`, or none if there are none. */
export function warningAbout(files: readonly { path: string }[], code: string, what: string): Warning[] {
  const [first] = files;
  if (!first) return [];
  const others = files.length > 1 ? ` The same holds for ${counted(files.length - 1, 'other file')}.` : '';
  return [{ code, message: `${nameText(first.path)} ${what}.${others}` }];
}

export function totalsOf(files: readonly InventoryFile[]): InventoryTotals {
  const of = (key: Exclude<keyof InventoryTotals, 'files'>): number => sum(files, (file) => file[key]);
  return {
    files: files.length,
    code: of('code'),
    comment: of('comment'),
    blank: of('blank'),
    bytes: of('bytes'),
    tokens: of('tokens'),
  };
}

/** Most code first. */
export function groupsOf(files: readonly InventoryFile[], key: 'language' | 'kind' | 'module'): InventoryGroup[] {
  return [...Map.groupBy(files, (file) => file[key])]
    .map(([name, members]) => ({ name, ...totalsOf(members) }))
    .sort((a, b) => b.code - a.code || compare(a.name, b.name));
}
