import { onTestFinished } from 'vitest';
import { Config } from '../../core/config/config.ts';
import { openStore } from '../../core/store/store.ts';
import { Home } from '../../core/system/home.ts';
import { Notes } from '../../packs/memory/notes/notes.ts';
import { search } from '../../packs/memory/search/search.ts';
import { Sandbox } from '../harness/sandbox.ts';

/** A data dir of its own. `at` opens it from another project. */
export function memory() {
  const box = Sandbox.create();
  const [home, config] = [new Home(box.dataDir), new Config()];
  const store = () => {
    const opened = openStore(home, config);
    onTestFinished(() => void opened.db.close());
    return opened;
  };
  const context = { home, project: box.project, config, store };
  const at = (project) => {
    const notes = new Notes({ ...context, project }, { create: true });
    onTestFinished(() => notes[Symbol.dispose]());
    return notes;
  };
  return { box, context, at, notes: at(box.project) };
}

export const found = (notes, query) => search(notes, query, { limit: 10 }).map(({ note }) => note.text);
