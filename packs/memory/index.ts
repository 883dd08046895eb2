// The only door to this pack. It only re-exports, and the build gives each importer just the lines that it names.

export { latestCheckpointText } from './checkpoint/render.ts';
export { CHECKPOINT_ID } from './checkpoint/stored.ts';
export { asJsonLines, asMarkdown, exportOf, writeMarkdownFolder } from './exchange/export.ts';
export { importEntries } from './exchange/import.ts';
export { entriesAt, entriesIn } from './exchange/read.ts';
export type { Rescue } from './exchange/rescue.ts';
export { rescueNotes } from './exchange/rescue.ts';
export { rowOf } from './exchange/rows.ts';
export { edit, forget, save, setPinned } from './notes/changes.ts';
export { coverageText, headline, hitText, missingFiles, noteText, redactionNotice } from './notes/describe.ts';
export type { Note } from './notes/note.ts';
export { Notes } from './notes/notes.ts';
export { pack } from './pack.ts';
export { cutNotice } from './search/query.ts';
export { search } from './search/search.ts';
export { searchTasks, taskText } from './tasks/describe.ts';
export { PastTasks } from './tasks/stored.ts';
export { TASK_ID } from './tasks/task.ts';
