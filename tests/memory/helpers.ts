import { onTestFinished } from 'vitest';
import { Config } from '../../core/config/config.ts';
import { Home } from '../../core/system/home.ts';
import { Notes } from '../../packs/memory/notes/notes.ts';
import { search } from '../../packs/memory/search/search.ts';
import { Sandbox } from '../harness/sandbox.ts';

/** A data dir of its own. `at` opens it from another project. */
export function memory() {
  const box = Sandbox.create();
  const context = { home: new Home(box.dataDir), project: box.project, config: new Config() };
  const at = (project) => {
    const notes = new Notes({ ...context, project }, { create: true });
    onTestFinished(() => notes[Symbol.dispose]());
    return notes;
  };
  return { box, context, at, notes: at(box.project) };
}

export const found = (notes, query) => search(notes, query, { limit: 10 }).map(({ note }) => note.text);
