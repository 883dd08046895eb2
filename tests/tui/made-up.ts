// A made-up month of work, for the dashboard's tests and its picture.
import { Home } from '../../core/installation/home.ts';
import { PackSession } from '../../core/packs/session.ts';
import { packLoaders } from '../../packs/registry.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { billedSession, jsonl, START } from '../measure/transcripts.ts';

const DAY_MS = 86_400_000;
const MODELS = ['claude-sonnet-4-6', 'claude-opus-4-6', 'claude-sonnet-4-6', 'claude-haiku-4-5'];

/** A session that starts `daysAgo`, and whose steps are those of `billedSession`. */
export function writeSession(box, session, daysAgo, steps, model) {
  const shift = Date.now() - daysAgo * DAY_MS - START - 10_000 * (steps.length + 1);
  const rows = billedSession(session, steps, { model, start: 18_000 }).map((row) => ({
    ...row,
    timestamp: new Date(Date.parse(row.timestamp) + shift).toISOString(),
  }));
  box.write(`.claude/projects/app/${session}.jsonl`, jsonl(rows));
}

/** Hands a command's output to the installed packs as a hook would, and returns what the model gets. */
export async function runThrough(box, session, id, command, text) {
  const packs = new PackSession(new Home(box.dataDir), box.project, packLoaders, {});
  const { replacement } = await packs.dispatch({
    type: 'tool-result',
    origin: { host: 'claude', session, project: box.project },
    call: { id, name: 'Bash', kind: 'shell', subject: command, input: { command } },
    result: { text, failed: false },
  });
  packs.close();
  return replacement ?? text;
}

/** Needs the hooks pack. Every fifth step is a test run, which the pack really shortens. */
export async function writeMonth(box, { days = 30, length = 40 } = {}) {
  for (let day = days - 1; day >= 0; day--) {
    const session = `day-${day}`;
    const steps = [];
    for (let n = 0; n < length * (day % 7 === 5 ? 0.2 : 0.6 + ((day * 37) % 11) / 10); n++) {
      const id = `${session}-t${n}`;
      if (n % 5 !== 2) steps.push({ id, tool: 'Read', input: { file_path: `src/${n}.ts` }, output: 'x'.repeat(4400) });
      else {
        const output = await runThrough(box, session, id, 'npm test', noisyTestRun(40, `${session} ${n}`));
        steps.push({ id, input: { command: 'npm test' }, output });
      }
    }
    writeSession(box, session, day, steps, MODELS[day % MODELS.length]);
  }
}
