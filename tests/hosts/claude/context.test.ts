import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { execa } from 'execa';
import { afterAll, afterEach, expect, onTestFinished, vi } from 'vitest';
import { noticeIdIn } from '../../../core/kernel/notice.ts';
import { adapter } from '../../../hosts/claude/hook.ts';
import { anthropic } from '../../harness/model/anthropic.ts';
import { program, testNeeding } from '../../harness/needs.ts';
import { noisyTestRun } from '../../harness/samples.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { bash, claude, onceConnected } from './claude.ts';

const FILE = Array.from({ length: 60 }, (_, n) => `export const value${n} = ${n};\n`).join('');
const NOISE = noisyTestRun();
const POINTER = 'identical to that of the same call';
const PERMISSIONS = {
  allow: [
    'Bash(./fail)',
    'Edit',
    'Bash(touch allowed*)',
    'Bash(cat a.ts)',
    'PowerShell',
    'WebSearch',
    'WebFetch',
    'mcp__other',
  ],
  deny: ['Bash(touch allowed-not*)', 'Read(./secret)'],
  ask: ['Bash(touch allowed-ask*)'],
};

function furnished(box) {
  box.write('.claude/settings.json', { permissions: PERMISSIONS, skipWebFetchPreflight: true });
  const other = { type: 'stdio', command: process.execPath, args: [join(import.meta.dirname, '../echo-server.js')] };
  box.write('.claude.json', { mcpServers: { other } });
  writeFileSync(join(box.project, 'a.ts'), FILE);
  writeFileSync(join(box.project, 'secret'), 'hidden');
  writeFileSync(join(box.project, 'output'), noisyTestRun(40));
  writeFileSync(join(box.project, 'fail'), '#!/bin/sh\ncat output\nexit 3\n', { mode: 0o755 });
  return box;
}

const box = furnished(Sandbox.create({ keep: true }));
let installing: Promise<unknown> | undefined;
async function run(script, options?) {
  installing ??= box.install('hooks', '--host', 'claude');
  await installing;
  const [first, ...rest] = script;
  return claude.run(box, [onceConnected(box, first), ...rest], options);
}
afterEach(() => rmSync(join(box.dataDir, 'config.toml'), { force: true }));
afterAll(() => box.dispose());

const call = (tool, input) => ({ tool, input });
const read = call('Read', { file_path: join(box.project, 'a.ts') });
const expandLast = ({ results }) => call('mcp__toolkit__expand', { id: noticeIdIn(results.at(-1).text) });
const sent = (turn) => JSON.stringify(turn.body.messages);
const times = (text, part) => text.split(part).length - 1;

function decisions(where) {
  const db = new Sqlite(join(box.dataDir, 'data', 'toolkit.db'), { readonly: true });
  const rows = db.prepare(`SELECT * FROM decisions WHERE ${where}`).all();
  db.close();
  return rows;
}

claude.test(
  'a repeated read gets a pointer, which yields, expands and does not stand in the way of an edit',
  async () => {
    const edit = call('Edit', { ...read.input, old_string: 'value7 = 7', new_string: 'value7 = 70' });
    const { results, turns } = await run([read, read, edit, read, read, expandLast, read]);
    expect(results.map(({ text }) => text.includes(POINTER))).toEqual([false, true, false, false, true, false, false]);
    expect(results[2].isError).toBe(false);
    expect(results[3].text).toContain('value7 = 70');
    expect(results[5].text).toBe(FILE.replace('value7 = 7', 'value7 = 70'));
    expect(sent(turns[0])).not.toContain('hook additional context');
  },
);

claude.test('a repeated failure still reads as failed, and the third gets one hint', async () => {
  const { results, turns } = await run(Array(4).fill(bash('./fail')));
  expect(results).toEqual(Array(4).fill({ isError: true, text: expect.stringMatching(/^Exit code \d+\n/) }));
  expect(turns.map((turn) => times(sent(turn), 'failed the same way'))).toEqual([0, 0, 0, 1, 1]);
});

claude.test("results of Grep, Glob and another server's tools are replaced, and expand's never are", async () => {
  mkdirSync(join(box.project, 'many'));
  for (let n = 0; n < 30; n++) writeFileSync(join(box.project, 'many', `a-rather-long-name-${n}.md`), 'needle');
  const calls = [
    call('Grep', { pattern: 'value', output_mode: 'content' }),
    call('Grep', { pattern: 'needle' }),
    call('Glob', { pattern: '**/*.md' }),
    call('mcp__other__echo', { content: [{ type: 'text', text: FILE }] }),
    call('mcp__other__echo', { content: [], structuredContent: { file: FILE } }),
  ];
  const expandFirst = ({ results }) => expandLast({ results: results.slice(0, 2) });
  const { results } = await run([...calls.flatMap((one) => [one, one]), expandFirst, expandFirst], {
    args: ['--tools', 'Grep,Glob'],
  });
  const pointed = results.map(({ text }) => text.includes(POINTER));
  expect(pointed).toEqual([...calls.flatMap(() => [false, true]), false, false]);
  expect(results[11].text).toContain('a.ts:60:export const value59 = 59;');
  expect(decisions("tool LIKE 'mcp__toolkit%'")).toEqual([]);
});

claude.test('a compaction in the middle of a turn resets the guard', async () => {
  const cat = bash('cat a.ts');
  const full = { ...bash('touch allowed-1'), inputTokens: 990_000 };
  const { results, turns } = await run([
    cat,
    bash('touch allowed-0'),
    full,
    { text: '<summary>A summary.</summary>' },
    cat,
    cat,
  ]);
  expect(sent(turns.at(-1))).toContain('A summary.');
  expect(results.slice(-2).map(({ text }) => text.includes(POINTER))).toEqual([false, true]);
});

testNeeding(claude.unmet, program('openssl'))('results of the web tools are replaced', async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(box.root, name));
  const subject = ['-subj', '/CN=site', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await execa('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject]);
  const site = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
    response.end('A page'),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close());
  // Both tools ask a model of their own: for a digest of the page, and for the search.
  const aside = vi.spyOn(anthropic, 'answerAside');
  aside.mockImplementation((_, body, response) => anthropic.answer(body, response, { text: FILE }, 0));
  onTestFinished(() => aside.mockRestore());
  const fetch = call('WebFetch', { url: `https://127.0.0.1:${site.address().port}/`, prompt: 'Quote it' });
  const search = [call('WebSearch', { query: 'values' }), { text: FILE }];
  const options = { args: ['--tools', 'WebFetch,WebSearch'], env: { NODE_EXTRA_CA_CERTS: cert } };
  const { results } = await run([fetch, fetch, ...search, ...search], options);
  const seen = results.map(({ text }) => [text.includes('value59'), text.includes(POINTER)]);
  expect(seen).toEqual([
    [true, false],
    [false, true],
    [true, false],
    [false, true],
  ]);
});

claude.test('PowerShell output is filtered', async () => {
  // A stand-in for PowerShell itself. The tool, its payload and the check of our reply are the host's own.
  chmodSync(box.write('bin/pwsh', `#!/bin/sh\ncat "${box.write('noise', NOISE)}"\n`), 0o755);
  const env = { CLAUDE_CODE_USE_POWERSHELL_TOOL: '1', PATH: `${join(box.home, 'bin')}:/usr/bin:/bin` };
  const { results } = await run([call('PowerShell', { command: 'npm test' }), expandLast], { env });
  expect(results[0].text.length).toBeLessThan(NOISE.length / 10);
  expect(results[1].text).toBe(NOISE);
});

claude.test('allow, ask and deny rules give the same verdicts as without toolkit', async () => {
  box.write('.toolkit/config.toml', '[hooks.guard]\ndeny = true\n');
  const commands = [
    'touch allowed-1',
    'touch allowed-not-2',
    'touch allowed-ask-3',
    'touch unlisted-4',
    'touch allowed-5 && touch unlisted-6',
    'touch allowed-7\ntouch allowed-not-8',
    'touch allowed-9 $(touch unlisted-10)',
  ];
  const scriptFor = ({ project }) => [...commands.map(bash), call('Read', { file_path: join(project, 'secret') })];
  const verdicts = ({ root }, { results }) => results.map(({ text, isError }) => [isError, text.replaceAll(root, '')]);
  const bare = furnished(Sandbox.create());
  const without = verdicts(bare, await claude.run(bare, scriptFor(bare)));
  expect(without.map(([refused]) => refused)).toEqual([false, ...Array(7).fill(true)]);
  expect(verdicts(box, await run(scriptFor(box)))).toEqual(without);
  expect(['allowed-1', 'allowed-not-2', 'unlisted-4'].filter((name) => existsSync(join(box.project, name)))).toEqual([
    'allowed-1',
  ]);
});

claude.test('a prompt that is held never reaches the model, and the user is told why', async () => {
  const payload = { hook_event_name: 'UserPromptSubmit', session_id: 's', prompt: 'go' };
  const reply = (await adapter.receive(payload, {}, () => '/p')).reply({ refusal: 'Not now.', rows: [] });
  const held = Sandbox.create();
  const hooks = [{ type: 'command', command: 'printf', args: ['%s', reply] }];
  held.write('.claude/settings.json', { hooks: { UserPromptSubmit: [{ hooks }] } });
  expect(await claude.run(held, [])).toMatchObject({ turns: [], stdout: expect.stringContaining('Not now.') });
});

claude.test('with denying on, a repeat is denied once', async () => {
  box.write('.toolkit/config.toml', '[hooks.guard]\ndeny = true\n');
  const { results } = await run(Array(3).fill(bash('cat a.ts')));
  expect(results[1]).toMatchObject({ isError: true, text: expect.stringContaining('toolkit: not run') });
  expect(results[2]).toEqual(results[0]);
});

claude.test('modes reach a session and its subagents once, and come back after compaction', async () => {
  box.write('.toolkit/config.toml', '[hooks.inject]\nmodes = ["terse", "missing", "mine", "long"]\n');
  box.write('.toolkit/packs/hooks/modes/mine.md', '\uFEFF---\r\nname: mine\r\n---\r\nSpeak like a sailor.\r\n');
  box.write('.toolkit/packs/hooks/modes/long.md', 'Far too long. '.repeat(400));
  const delegate = call('Agent', {
    description: 'd',
    prompt: 'p',
    subagent_type: 'general-purpose',
    run_in_background: false,
  });
  const modesIn = (turn) =>
    ['Write briefly.', 'Speak like a sailor.', 'Far too long.'].map((part) => times(sent(turn), part));
  const { turns } = await run([delegate, { text: 'Sub.' }, read]);
  expect([modesIn(turns[0]), modesIn(turns[1])]).toEqual([
    [1, 1, 0],
    [1, 1, 0],
  ]);
  expect(decisions("feature = 'inject'")[0]).toMatchObject({
    pack: 'hooks',
    action: 'inject',
    reason: expect.stringMatching(/no mode named "missing".*left out long \(too-large\)/),
  });

  expect(await box.status()).toMatchObject({
    state: 'degraded',
    reason: expect.stringContaining('no mode named "missing"'),
  });

  const resumed = await claude.run(box, [], { args: ['--continue'] });
  expect(modesIn(resumed.turns[0])).toEqual([1, 1, 0]);
  await claude.run(box, [{ text: '<summary>Summary.</summary>' }], { args: ['--continue'], prompt: '/compact' });
  const after = await claude.run(box, [], { args: ['--continue'] });
  expect(sent(after.turns[0])).toContain('Summary.');
  expect(modesIn(after.turns[0])).toEqual([1, 1, 0]);
});
