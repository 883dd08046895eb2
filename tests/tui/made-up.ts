// A made-up month of work, for the dashboard's tests and its picture.

import { PackSession } from '../../core/session/session.ts';
import { Home } from '../../core/system/home.ts';
import { packLoaders } from '../../packs/registry.ts';
import { billedSession, jsonl, START } from '../measure/transcripts.ts';

const DAY_MS = 86_400_000;
const MODELS = ['claude-sonnet-4-6', 'claude-opus-4-6', 'claude-sonnet-4-6', 'claude-haiku-4-5'];

/** A session that starts `daysAgo`, and whose steps are those of `billedSession`. */
export function writeSession(box, session, daysAgo, steps, model) {
  const shift = Date.now() - daysAgo * DAY_MS - START - 10_000 * (steps.length + 1);
  const rows = billedSession(session, steps, { model, start: 18_000 }).map((row) => ({
    ...row,
    timestamp: new Date(Date.parse(row.timestamp) + shift).toISOString(),
    message: {
      ...row.message,
      usage: row.message.usage && { ...row.message.usage, input_tokens: 6, output_tokens: 90 },
    },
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

const numbered = (count, line) => Array.from({ length: count }, (_, n) => line(n + 1)).join('\n');

function testRun(count, seed) {
  const passing = numbered(
    count,
    (n) => ` ✓ cart.test.ts > ${['adds', 'sums', 'taxes'][n % 3]} case ${n} ${(n * seed) % 17}ms`,
  );
  return ` RUN  v5.1.2 /code/app\n${passing}\n\n Test Files  1 passed (1)\n      Tests  ${count} passed (${count})`;
}

const COMMANDS = [
  ['git status --short', (seed) => numbered(3, (n) => ` M src/cart/part-${seed + n}.ts`)],
  ['cargo build', (seed) => `${numbered(60, (n) => `   Compiling part-${n} v0.${seed}.0`)}\n    Finished dev profile`],
  ['npx tsc --noEmit', (seed) => `src/cart.ts(${seed},7): error TS2304: Cannot find name 'total'.`],
  ['npm test', (seed) => testRun(60 + (seed % 40), seed)],
];

/** Needs the hooks pack, which really decides about each command's output. Each session ends with a test run. */
export async function writeMonth(box, { days = 30, length = 10 } = {}) {
  for (let day = days - 1; day >= 0; day--) {
    const session = `day-${day}`;
    const rounds = Math.ceil((length * (day % 7 === 5 ? 0.2 : 0.6 + ((day * 37) % 11) / 10)) / COMMANDS.length);
    const steps = [];
    for (const [command, print] of Array(rounds).fill(COMMANDS).flat()) {
      const id = `${session}-t${steps.length}`;
      const output = await runThrough(box, session, id, command, print(day * 100 + steps.length + 1));
      steps.push(
        { id, input: { command }, output },
        { tool: 'Read', input: { file_path: 'src/cart.ts' }, output: 'x'.repeat(7000) },
        { tool: 'Edit', input: { file_path: 'src/cart.ts', new_string: 'x'.repeat(1500) }, output: 'Done.' },
      );
    }
    writeSession(box, session, day, steps, MODELS[day % MODELS.length]);
  }
}
