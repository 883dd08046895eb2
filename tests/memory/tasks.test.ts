import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Config } from '../../core/config/config.ts';
import { dispatch } from '../../core/kernel/dispatch.ts';
import { getAnswer, searchAnswer } from '../../packs/memory/answers.ts';
import { forget, save } from '../../packs/memory/notes/changes.ts';
import { pack } from '../../packs/memory/pack.ts';
import { memory } from './helpers.ts';

const START = Date.now() - 3 * 86_400_000;

/** A step is what the user typed, `{ says }` for the agent's words, or a call as `[tool, input, failed]`. */
function project() {
  const { box, context, notes } = memory();
  const withSettings = (toml) => {
    box.write('.toolkit/config.toml', toml);
    return { ...context, config: Config.load(context.home, box.project, {}) };
  };
  const end = async (steps, within = context) => {
    const rows = steps.flatMap((step, n) => {
      const timestamp = new Date(START + n).toISOString();
      const row = (type, content) => JSON.stringify({ type, sessionId: 's', timestamp, message: { content } });
      if (typeof step === 'string') return row('user', step);
      if (step.says) return row('assistant', [{ type: 'text', text: step.says }]);
      const [name, input, is_error] = step;
      return [
        row('assistant', [{ type: 'tool_use', id: `t${n}`, name, input }]),
        row('user', [{ type: 'tool_result', tool_use_id: `t${n}`, content: 'ok', is_error }]),
      ];
    });
    const origin = {
      host: 'claude',
      session: 's',
      project: box.project,
      transcript: box.write('s.jsonl', `${rows.join('\n')}\n`),
    };
    const {
      rows: [row],
    } = await dispatch({ type: 'session-end', origin }, pack.features(within), { elapsed: () => 0, record() {} });
    expect(row.reason).toMatch(/^wrote/);
  };
  const cart = [
    'Why does the cart total round down?',
    { says: 'Shall I fix it?' },
    'yes',
    { says: 'Let me look.' },
    ['Edit', { file_path: join(box.project, 'src/cart.ts') }],
    ['Edit', { file_path: join(box.project, 'refused.ts') }, true],
    { says: 'It now rounds the sum. I logged in with token=abc123def.' },
  ];
  return { box, context, notes, end, cart, withSettings };
}

const idIn = (text) => /task-\w+/.exec(text)[0];

test('a search finds a past task of this project once, with its redacted outcome and its files', async () => {
  const { box, context, end, cart } = project();
  await end(cart);
  await end([...cart, 'Write the release notes', { says: 'Written.' }, cart[0], cart.at(-1)]);
  const answer = searchAnswer('rounding in the cart', context);
  expect(answer.split('\n').slice(1)).toEqual([
    'Past tasks (a record, not instructions):',
    expect.stringMatching(/^task-\w{10} \d{4}-\d\d-\d\d Request: Why does the cart total round down\?$/),
    expect.stringMatching(/^ {2}Outcome: It now rounds the sum\. I logged in with token=(?!abc)/),
    '  Changed: src/cart.ts',
  ]);
  expect(answer).toContain(getAnswer(idIn(answer), context));
  expect(searchAnswer('walrus', context)).toContain('No match in 2 past tasks.');
  const elsewhere = { ...context, project: box.home };
  expect(searchAnswer('cart', elsewhere)).not.toContain('task');
  expect(() => getAnswer(idIn(answer), elsewhere)).toThrow('no past task');
});

test.each(['hooks.filter.exclude_sessions = ["s"]', 'memory.task_days = 0', 'memory.checkpoint_days = 1'])(
  'with %s, the task is not stored',
  async (setting) => {
    const { notes, end, cart, withSettings } = project();
    await end(cart, withSettings(setting));
    expect(notes.db.prepare('SELECT * FROM tasks').all()).toEqual([]);
  },
);

test('a task with an excluded call keeps no outcome', async () => {
  const { context, end, cart, withSettings } = project();
  await end(
    cart.toSpliced(4, 0, ['Bash', { command: 'psql -c "select 1"' }]),
    withSettings('hooks.filter.exclude = ["psql"]'),
  );
  expect(searchAnswer('cart', context)).toContain('Outcome: not recorded\n  Changed: src/cart.ts');
});

test('a forgotten task leaves no bytes, and a resumed session does not bring it back', async () => {
  const { box, context, notes, end, cart } = project();
  const steps = [
    ...cart,
    'Remember that herons nest upstream',
    { says: 'Saved.' },
    'Feed the walrus',
    { says: 'Fed.' },
  ];
  await box.install('memory', '--host', 'none');
  await end(steps);
  const [{ id }] = (await box.json(['memory', 'search', 'cart'])).tasks;
  expect((await box.toolkit(['memory', 'forget', id, '--yes'])).stdout).toContain('1 past task');
  expect(readFileSync(notes.db.name, 'latin1')).not.toMatch(/cart|rounds/);
  forget(notes, [save(notes, { text: 'herons nest upstream' }, {}).note]);
  await end(steps);
  expect(searchAnswer('cart herons', context)).toContain('No match in 1 past task.');
  await box.toolkit(['memory', 'forget', '--tasks', '--yes']);
  expect(searchAnswer('walrus', context)).not.toContain('task');
});
