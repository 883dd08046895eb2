import { counted, grouped } from '../../../core/kernel/text.ts';
import type { Snapshot } from '../index/snapshot.ts';
import { type DraftAnswer, pageOf } from './answer.ts';
import type { PathFilter } from './scope.ts';

export interface TreeEntry {
  path: string;
  /** Absent for a file. */
  files?: number;
  lines: number;
}

export interface TreeData {
  entries: TreeEntry[];
  depth: number;
  next?: number;
}

const PAGE = 150;
/** With no depth given, the tree is as deep as this many entries allow. */
const COMFORTABLE = 80;
const MAX_DEPTH = 12;

export function answerTree(
  snapshot: Snapshot,
  folder: string,
  { depth, offset, isVisible }: { depth?: number; offset: number; isVisible: PathFilter },
): DraftAnswer<TreeData> {
  const prefix = folder && `${folder}/`;
  const files = [...snapshot.files.values()].filter(({ path }) => path.startsWith(prefix) && isVisible(path));
  const entriesTo = (limit: number): TreeEntry[] => {
    const entries = new Map<string, TreeEntry>();
    for (const { path, lines } of files) {
      const names = path.slice(prefix.length).split('/');
      for (let level = 1; level < names.length && level <= limit; level++) {
        const above = `${prefix}${names.slice(0, level).join('/')}/`;
        const sum = entries.get(above);
        entries.set(above, { path: above, files: (sum?.files ?? 0) + 1, lines: (sum?.lines ?? 0) + lines });
      }
      if (names.length <= limit) entries.set(path, { path, lines });
    }
    return [...entries.values()];
  };
  let chosen = depth ?? 1;
  while (depth === undefined && chosen < MAX_DEPTH && entriesTo(chosen + 1).length <= COMFORTABLE) chosen++;

  const { page, next, more } = pageOf(entriesTo(chosen), offset, PAGE);
  const shown = page.map(({ path, files: count, lines }) => {
    const names = path.slice(prefix.length).split(/(?<=\/)/);
    const name = ' '.repeat(names.length - 1) + names.at(-1);
    return count === undefined ? `${name} ${lines}` : `${name} ${counted(count, 'file')}`;
  });
  const skipped = snapshot.skipped().filter(({ path }) => path.startsWith(prefix) && isVisible(path)).length;
  const about = `${prefix || './'} has ${counted(files.length, 'indexed file')}${skipped > 0 ? `, and ${grouped(skipped)} skipped` : ''}.`;
  const legend = page.length > 0 ? ' Numbers are lines. Read a folder to open it.' : '';
  return {
    text: [about + legend, ...shown, ...more].join('\n'),
    data: { entries: page, depth: chosen, next },
    isEmpty: files.length === 0,
  };
}
