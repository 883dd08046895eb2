import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import Sqlite from 'better-sqlite3';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Sandbox } from '../harness/sandbox.ts';
import { claude, onceConnected } from '../hosts/claude/claude.ts';

// These share one installation, with the hooks pack absent, and run in order.
const box = Sandbox.create({ keep: true });
const database = join(box.dataDir, 'packs', 'memory', 'memory.db');
const memory = (...args) => box.json(['memory', ...args]);
beforeAll(() => box.install('memory', '--host', 'claude'));
afterAll(() => box.dispose());

test('the probe passes, and leaves no note behind', async () => {
  expect(await box.status('memory')).toMatchObject({
    state: 'working',
    reason: expect.stringContaining('a new session was told'),
  });
  expect(existsSync(database)).toBe(false);
});

claude.test(
  'in Claude Code, what was saved and done is in the request after a compaction, and in the next session',
  async () => {
    const sent = (turn) => JSON.stringify(turn.body.messages);
    const ours = (name, input) => ({ tool: `mcp__toolkit__memory_${name}`, input });
    const write = { tool: 'Write', input: { file_path: join(box.project, 'heron.txt'), content: 'x' } };
    const first = await claude.run(
      box,
      [
        onceConnected(box, { tool: 'ToolSearch', input: { query: 'memory', max_results: 5 } }),
        ours('save', { title: 'Walrus deploys', text: 'They need the VPN.' }),
        write,
        { tool: 'Glob', input: { pattern: 'none' }, inputTokens: 990_000 },
        { text: '<summary>Nothing of note.</summary>' },
      ],
      { prompt: 'Please feed the otters', args: ['--permission-mode', 'acceptEdits'] },
    );
    expect(sent(first.turns[0])).not.toContain('recalled by toolkit');
    const after = sent(first.turns.at(-1));
    expect(after).toContain('Nothing of note.');
    expect(after).toMatch(/Checkpoint recalled.*- Please feed the otters.*Files changed[^:]*:\\n- heron.txt/);
    expect(after).toMatch(/Notes recalled.*Walrus deploys/);

    const get = ({ results }) => ours('get', { id: results.at(-1).text.split(' ')[0] });
    const next = await claude.run(box, [
      onceConnected(box, { tool: 'ToolSearch', input: { query: 'memory', max_results: 5 } }),
      ours('search', { query: 'how do I deploy?' }),
      get,
      ours('get', { id: 'checkpoint' }),
    ]);
    expect(sent(next.turns[0])).toContain('Walrus deploys');
    expect(next.results[2].text).toContain('They need the VPN.');
    expect(next.results[3].text).toContain('Please feed the otters');
  },
);

test('the commands save, edit, pin, search, export, forget and import', async () => {
  const { id, redacted } = await memory('save', 'Log in with password=swordfish', '--tag', 'a,b');
  expect(redacted).toEqual(['assigned secret']);
  await box.toolkit(['memory', 'edit', id, '--text', '-'], { input: 'Log in by \u001b[2Jbadge' });
  expect(await memory('pin', id)).toMatchObject({ pinned: true, tags: ['a', 'b'] });
  expect((await memory('search', 'badges?', '2Jbadge', '--limit', '1')).notes).toMatchObject([{ id }]);
  expect(await memory('search', '')).toMatchObject({ exitCode: 0, notes: [] });
  expect((await box.toolkit(['memory', 'get', id])).stdout).toContain('Log in by \uFFFD[2Jbadge');
  await memory('export', '--out', 'notes.jsonl');
  expect((await memory('forget', id)).exitCode).toBe(2);
  expect((await memory('forget', id, '--yes')).changed).toBe(true);
  expect((await memory('import', 'notes.jsonl')).imported).toBe(1);
  expect((await memory('list', '--pinned')).notes).toMatchObject([{ id }]);
});

test('eight servers that are killed at random lose no note that they acknowledged', async () => {
  const acknowledged = [];
  const write = async (name) => {
    const server = box.run(box.launcher, ['mcp'], { stdin: 'pipe', all: false });
    server.stdin.on('error', () => {});
    const send = (id, method, params) =>
      server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    send(0, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name, version: '1' } });
    const killAfter = 3 + Math.floor(Math.random() * 10);
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result } = JSON.parse(line);
      if (id > 0) {
        expect(result.content[0].text).toContain('Saved as');
        acknowledged.push(`${name} ${id}`);
      }
      send(id + 1, 'tools/call', { name: 'memory_save', arguments: { text: `${name} ${id + 1}` } });
      if (id === killAfter) setTimeout(() => server.kill('SIGKILL'), Math.random() * 20);
    }
    expect((await server).signal).toBe('SIGKILL');
  };
  await Promise.all(Array.from({ length: 8 }, (_, n) => write(`writer${n}`)));

  const db = new Sqlite(database);
  const indexed = db.prepare('SELECT text FROM notes JOIN note_terms ON note_terms.rowid = seq').pluck().all();
  const integrity = db.pragma('integrity_check', { simple: true });
  db.close();
  expect(acknowledged.length).toBeGreaterThanOrEqual(24);
  expect([integrity, acknowledged.filter((text) => !indexed.includes(text))]).toEqual(['ok', []]);
});

test('a damaged database makes the pack inert, and its hook silent', async () => {
  const sound = readFileSync(database);
  writeFileSync(database, 'not a database'.repeat(500));
  expect(await box.status('memory')).toMatchObject({ state: 'inert', reason: expect.stringContaining('damaged') });
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's', source: 'startup' });
  expect(await box.run(box.launcher, ['hook', 'claude'], { input })).toMatchObject({ exitCode: 0, all: '' });
  writeFileSync(database, sound);
});

test('removal keeps the notes and says where, and a purge deletes them', async () => {
  const unasked = await box.toolkit(['uninstall']);
  expect([unasked.exitCode, existsSync(database)]).toEqual([2, true]);
  expect(unasked.stdout).toMatch(/your notes/i);
  const { stdout } = await box.toolkit(['plugin', 'remove', 'memory', '--yes']);
  expect(stdout).toContain('Your notes are kept in ~/.toolkit/packs/memory');
  expect((await box.toolkit(['memory', 'export'])).stdout).toContain('Log in by');
  await box.toolkit(['plugin', 'remove', 'memory', '--purge', '--yes']);
  expect(existsSync(database)).toBe(false);
});
