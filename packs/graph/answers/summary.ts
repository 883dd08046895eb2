import { counted, grouped } from '../../../core/kernel/text.ts';
import type { Snapshot } from '../index/snapshot.ts';
import type { DraftAnswer } from './answer.ts';
import type { PathFilter } from './scope.ts';

const LISTED = 5;

/** What the index holds, and what it lacks and why. */
export function answerSummary(
  snapshot: Snapshot,
  { changed, listAll, isVisible }: { changed: number; listAll: boolean; isVisible: PathFilter },
): DraftAnswer {
  const files = [...snapshot.files.values()];
  const skipped = snapshot.skipped().filter(({ path }) => isVisible(path));
  const partial = files.flatMap(({ path, partial: reason }) => (reason && isVisible(path) ? { path, reason } : []));
  const listing = (title: string, rows: readonly { path: string; reason: string }[]): string[] =>
    [...Map.groupBy(rows, ({ reason }) => reason)].flatMap(([reason, found]) => {
      const paths = found.map(({ path }) => path);
      if (listAll) return paths.map((path) => `${title} (${reason}): ${path}`);
      const more = paths.length > LISTED ? `, and ${grouped(paths.length - LISTED)} more (--all lists them)` : '';
      return `${title} (${reason}): ${paths.slice(0, LISTED).join(', ')}${more}`;
    });
  const lines = files.reduce((sum, file) => sum + file.lines, 0);
  const about = `Indexed ${counted(files.length, 'file')} with ${counted(lines, 'line')}; ${grouped(changed)} changed.`;
  return {
    text: [about, ...listing('Skipped', skipped), ...listing('Parsed in part', partial)].join('\n'),
    data: { files: files.length, lines, changed, generation: snapshot.generation, skipped, partial },
  };
}
