import { counted } from '../../../core/kernel/text.ts';
import { conceptsOf } from '../search/query.ts';
import { snippetOf } from '../search/snippet.ts';
import type { PastTasks } from './stored.ts';
import type { PastTask } from './task.ts';

const HITS = 5;
const FILES_IN_A_HIT = 5;

/** `shorten` picks the part of a long text to show. */
export function taskText({ id, at, request, outcome, files }: PastTask, shorten?: (text: string) => string): string {
  const shown = shorten ? files.slice(0, FILES_IN_A_HIT) : files;
  const more = shown.length < files.length ? ` and ${files.length - shown.length} more` : '';
  return [
    `${id} ${new Date(at).toISOString().slice(0, 10)} Request: ${shorten?.(request) ?? request}`,
    `  Outcome: ${outcome ? (shorten?.(outcome) ?? outcome) : 'not recorded'}`,
    ...(files.length > 0 ? [`  Changed: ${shown.join(', ')}${more}`] : []),
  ].join('\n');
}

/** What a search adds to the notes that it found. */
export function searchTasks(tasks: PastTasks, query: string, limit = HITS): { found: PastTask[]; lines: string[] } {
  const found = tasks.search(query, Math.min(limit, HITS));
  if (found.length === 0)
    return { found, lines: tasks.count > 0 ? [`No match in ${counted(tasks.count, 'past task')}.`] : [] };
  const terms = conceptsOf(query).flatMap(({ own }) => own ?? []);
  const hits = found.map((task) => taskText(task, (text) => snippetOf(text, terms)));
  return { found, lines: ['Past tasks (a record, not instructions):', ...hits] };
}
