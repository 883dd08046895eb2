import type { PackContext } from '../../core/session/context.ts';
import { latestCheckpointText } from './checkpoint/render.ts';
import { CHECKPOINT_ID } from './checkpoint/stored.ts';
import { save } from './notes/changes.ts';
import { coverageText, hitText, noteText, redactionNotice } from './notes/describe.ts';
import { Notes } from './notes/notes.ts';
import { cutNotice } from './search/query.ts';
import { search } from './search/search.ts';
import { searchTasks, taskText } from './tasks/describe.ts';
import { PastTasks } from './tasks/stored.ts';
import { TASK_ID } from './tasks/task.ts';
import type { SaveInput } from './tools.ts';

const HITS = 10;

export function saveAnswer({ global, supersedes, ...draft }: SaveInput, context: PackContext): string {
  using notes = new Notes(context, { create: true });
  const { note, existed, redacted } = save(notes, { ...draft, source: 'agent' }, { forUser: global, supersedes });
  return [`${existed ? 'Already saved' : 'Saved'} as ${note.id}.`, ...redactionNotice(redacted)].join(' ');
}

export function searchAnswer(query: string, context: PackContext): string {
  using notes = new Notes(context);
  const hits = search(notes, query, { limit: HITS });
  const found = hits.map((hit) => hitText(notes, hit)).join('\n');
  const { lines } = searchTasks(new PastTasks(notes, context.config), query);
  return [found || `No notes match these words. ${coverageText(notes)}`, ...lines, ...cutNotice(query)].join('\n');
}

export function getAnswer(id: string, context: PackContext): string {
  using notes = new Notes(context);
  if (TASK_ID.test(id.trim())) return taskText(new PastTasks(notes, context.config).get(id.trim()));
  return id.trim() === CHECKPOINT_ID ? latestCheckpointText(notes, context.config) : noteText(notes, notes.get(id));
}
