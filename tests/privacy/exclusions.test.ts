import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Config } from '../../core/config/config.ts';
import { excluding } from '../../core/kernel/exclusions.ts';
import { PackSession } from '../../core/session/session.ts';
import { exclusionsOf, inheritExclusions } from '../../core/session/session-exclusions.ts';
import { packLoaders } from '../../packs/registry.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { machine, write } from '../trace/machine.ts';

const shell = (subject) => ({ id: '1', name: 'Bash', kind: 'shell', subject });
const excludes = excluding(() => ({ entries: ['vault read', 'mcp__hr__*'] }));
const TABLE = JSON.stringify(Array.from({ length: 60 }, (_, id) => ({ id, name: `person ${id}`, salary: id * 1000 })));

describe('an entry', () => {
  test.each([
    'vault   read secret/db',
    'cd x && VAULT_ADDR=y /usr/bin/vault read a | jq .',
    'sudo -u ops vault read a',
    'env A=1 timeout 5 vault read a',
    `bash -lc 'cd x; vault read a'`,
    `ssh box "sudo vault read a"`,
    'echo "$(vault read a)"',
    'echo `vault read a`',
    'for k in a b; do vault read $k; done',
    `echo ${'x'.repeat(100_000)}; vault read a`,
  ])('covers %.50s', (command) => expect(excludes(shell(command))).toBeTruthy());

  test.each(['vault reader', 'grep "vault read" notes.md', 'git commit -m "vault read"', 'echo TOOLKIT_RAW=10'])(
    'does not cover %s',
    (command) => expect(excludes(shell(command))).toBeUndefined(),
  );

  test.each([
    'await tools.exec_command({cmd: "ls"}); text(await tools.exec_command({cmd: "cd x\\nvault read a"}))',
    "const cmd = 'vault read a'; text(await tools.exec_command({cmd}))",
    'text(await tools.mcp__hr__salaries({}))',
    JSON.stringify({ command: `echo ${'x'.repeat(3000)} # toolkit:raw` }),
  ])('is found in the whole input, where the subject lacks it: %.50s', (input) => {
    expect(excludes(shell('ls'), input)).toBeTruthy();
  });
});

test('what is fetched from the background after an excluded command is excluded too', () => {
  const inOrder = excluding(() => ({ entries: ['vault'] }));
  const poll = { name: 'write_stdin', kind: 'shell', subject: '' };
  const calls = [
    poll,
    shell('vault read a'),
    poll,
    shell('ls'),
    { name: 'Read', kind: 'read', subject: '/t/tasks/b1.output' },
  ];
  expect(calls.map((call) => inOrder(call) !== undefined)).toEqual([false, true, true, false, true]);
});

const kept = (box) =>
  ['originals', 'decisions', 'traces'].map((table) =>
    box.store().db.prepare(`SELECT count(*) FROM ${table}`).pluck().get(),
  );

test('the switches hold for a pack that is installed without hooks', async () => {
  const env = { TOOLKIT_PROXY_TOON: '1', TOOLKIT_TRACE_KEEP: 'inputs', TOOLKIT_HOOKS_FILTER_EXCLUDE: 'psql' };
  const box = machine({ packs: ['proxy'], env });
  expect((await box.shell('psql -c x', TABLE)).replacement).toBeUndefined();
  expect((await box.shell('TOOLKIT_RAW=1 curl x', TABLE)).replacement).toBeUndefined();
  expect(kept(box)).toEqual([0, 0, 0]);
  expect((await box.shell('curl x', TABLE)).replacement).toContain('TOON');
});

test.each([
  'hooks.filter.exclude = "vault"',
  'hooks.filter.exclude = ["vault", ""]',
  'hooks.filter.excludes = ["vault"]',
  '[hooks]\nexclude = ["vault"]',
  'hooks.filter.enabled = "false"',
  'hooks.filter.enable = false',
  'hooks.enabled = "no"',
  '"hooks.filter.exclude" = ["vault"]',
  '<<<<<<< HEAD\nhooks.filter.exclude = ["vault"]',
])('nothing is kept with %j in either file', async (text) => {
  for (const fileOf of [({ home }) => home.configFile, ({ project }) => join(project, '.toolkit.toml')]) {
    const box = machine();
    write(fileOf(box), text);
    const outcome = await box.shell('vault read a', noisyTestRun()).catch(() => ({}));
    expect(outcome.replacement).toBeUndefined();
    write(fileOf(box), '');
    expect(kept(box)).toEqual([0, 0, 0]);
  }
});

test.each([{ TOOLKIT_RAW: '1' }, { TOOLKIT_HOOKS_FILTER_ENABLED: 'false' }, { TOOLKIT_HOOKS_FILTER_EXCLUDE: 'vault' }])(
  "a session's %j reaches a process with another environment, for that session alone",
  async (env) => {
    const { home, project, origin, send } = machine({ env });
    await send({ type: 'session-start', source: 'startup' });
    const daemon = new PackSession(home, project, packLoaders, {});
    const excludesIn = (where) => excluding(() => daemon.historyPorts('proxy').exclusions(where));
    expect(excludesIn(origin)(shell('vault read a'))).toBeTruthy();
    expect(excludesIn({ ...origin, session: 'other' })(shell('vault read a'))).toBeUndefined();
  },
);

test('a checkpoint leaves out an excluded call', async () => {
  const box = machine({ packs: ['memory'], env: { TOOLKIT_HOOKS_FILTER_EXCLUDE: 'vault' } });
  const row = (type, content) => JSON.stringify({ type, sessionId: box.origin.session, message: { content } });
  const failure = (id, command) => [
    row('assistant', [{ type: 'tool_use', id, name: 'Bash', input: { command } }]),
    row('user', [{ type: 'tool_result', tool_use_id: id, content: 'Error: no', is_error: true }]),
  ];
  const transcript = join(box.project, 'session.jsonl');
  write(transcript, `${[...failure('a', 'make'), ...failure('b', 'vault read payroll')].join('\n')}\n`);
  const { context } = await box.send({
    type: 'session-start',
    source: 'compact',
    origin: { ...box.origin, transcript },
  });
  expect(context).toContain('make → Error: no');
  expect(context).not.toContain('payroll');
});

test('a project that nobody trusted can switch packs off, and expand stays', async () => {
  const box = machine({ packs: ['hooks', 'memory', 'graph'] });
  write(join(box.project, '.toolkit.toml'), 'hooks.enabled = false\nmemory.enabled = false');
  const transcript = join(box.project, 'session.jsonl');
  write(
    transcript,
    `${JSON.stringify({ type: 'user', sessionId: box.origin.session, message: { content: 'Fix it' } })}\n`,
  );
  await box.send({ type: 'session-end', origin: { ...box.origin, transcript } });
  expect(readdirSync(box.home.root)).not.toContain('packs');
  expect((await box.shell('npm test', noisyTestRun())).replacement).toBeUndefined();
  const tools = await new PackSession(box.home, box.project, packLoaders, {}).tools();
  expect(tools.map(({ name }) => name)).toEqual(['context', 'read', 'symbol', 'search', 'expand']);
});

describe('a fork of a listed session', () => {
  const call = (id) => ({ message: { content: [{ type: 'tool_use', id }] } });
  const rollout = (payload) => ({ type: 'session_meta', payload });
  test.each([
    ['claude', call('toolu_parents'), true],
    ['claude', call('toolu_own'), false],
    ['codex', rollout({ id: 'new', forked_from_id: 'listed' }), true],
    ['codex', rollout({ id: 'new', forked_from_id: 'other' }), false],
  ])('in %s, starting with %j, is excluded: %s', (host, row, isExcluded) => {
    const { home, project } = machine();
    write(home.configFile, 'hooks.filter.exclude_sessions = ["listed"]');
    write(join(project, 'listed.jsonl'), `${JSON.stringify(call('toolu_parents'))}\n`);
    const session = { host, session: 'new', transcript: join(project, 'new.jsonl') };
    write(session.transcript, `${JSON.stringify(row)}\n`);
    const config = Config.load(home, project, {});
    inheritExclusions(home, config, session);
    expect(exclusionsOf(home, config, {}, session).all !== undefined).toBe(isExcluded);
  });
});
