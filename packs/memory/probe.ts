import * as v from 'valibot';
import { ToolkitError } from '../../core/errors.ts';
import type { PackProbe } from '../../core/session/probe.ts';
import type { Home } from '../../core/system/home.ts';
import { openMemory } from './database.ts';

/** A note that must be found by `question`, be read back, and be named to a new session where the host allows. */
const SampleSchema = v.object({ note: v.object({ title: v.string(), text: v.string() }), question: v.string() });

export const probe: PackProbe = {
  async prove({ home, manifest, drive }) {
    const { note, question } = v.parse(SampleSchema, manifest.probe);
    assertWritable(home);
    await using driver = await drive();
    await driver.callTool('memory_save', note);
    const hit = await driver.callTool('memory_search', { query: question });
    if (!hit.includes(note.title)) throw new ToolkitError('a search did not find the note that was just saved');
    if (!(await driver.callTool('memory_get', { id: hit.split(' ')[0] })).includes(note.text))
      throw new ToolkitError('the note came back without its text');
    const summary = 'a sample note was saved, found by a question and read back';
    if (!driver.startSession) return { summary };
    if (!(await driver.startSession()).includes(note.title)) {
      throw new ToolkitError('a new session was not told of the sample note', {
        next: 'Check that inject.budget_tokens and memory.recall_titles leave room for it.',
      });
    }
    return { summary: `${summary}, and a new session was told of it` };
  },
};

/** The sample goes to a scratch database, and the probe must still fail if the real one is unusable. */
function assertWritable(home: Home): void {
  const db = openMemory({ home, project: '' });
  try {
    db.exec('BEGIN IMMEDIATE; UPDATE checkpoints SET at = at; ROLLBACK');
  } finally {
    db.close();
  }
}
