import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditLines } from '../../cli/views/usage/audit.ts';
import { auditPrompt } from '../../engines/usage/audit/audit.ts';
import { trimOf } from '../../engines/usage/audit/trim.ts';
import { hosts } from '../../hosts/registry.ts';
import { scopeIn } from './scope.ts';
import { billedSession, claude, scratchFolder } from './transcripts.ts';

const skill = (name, more = '') =>
  `---\nname: ${name}\ndescription: Does ${name}\n${more}---\n${'A long body. '.repeat(500)}`;
const attached = (attachment) => claude.row('attachment', { session: 's', attachment });

test('ranks instruction files and what was never called by dollars, each with its edit', async () => {
  const folder = scratchFolder();
  const app = join(folder.root, 'app');
  const started = join(folder.root, 'started');
  const server = {
    command: process.execPath,
    args: ['-e', `require('fs').writeFileSync(${JSON.stringify(started)}, '')`],
  };
  const rules = folder.write('app/CLAUDE.md', `# Rules\nSee @notes.md\n## Releases\n${'x'.repeat(5965)}\n`);
  const notes = folder.write('app/notes.md', 'y'.repeat(600));
  for (const name of ['used', 'idle']) folder.write(`.claude/skills/${name}/SKILL.md`, skill(name));
  folder.write('.claude/skills/manual/SKILL.md', skill('manual', 'disable-model-invocation: true\n'));
  folder.write(
    '.claude/.claude.json',
    JSON.stringify({ mcpServers: { db: server, 'wiki; rm': server, toolkit: server } }),
  );
  folder.write('app/.mcp.json', JSON.stringify({ mcpServers: { silent: server } }));
  const rows = [
    attached({
      type: 'mcp_instructions_delta',
      addedNames: ['wiki; rm', 'plugin:x:docs'],
      addedBlocks: ['w'.repeat(3000), 'd'.repeat(900)],
    }),
    ...billedSession('s', [{ tool: 'Skill', input: { skill: 'used' } }, { tool: 'mcp__db__query' }, {}]),
  ];
  folder.write(
    '.claude/projects/app/s.jsonl',
    rows.map((row) => ({ ...row, cwd: app })),
  );

  const audit = await auditPrompt(await scopeIn(folder));
  expect(audit.items).toMatchObject([
    { name: rules, tokens: 2000, edit: expect.stringContaining('lines 3-4 ("Releases")') },
    { name: 'wiki__rm', tokens: 1000, edit: "Run: claude mcp remove --scope user 'wiki; rm'" },
    { name: 'plugin_x_docs', edit: expect.stringContaining('/mcp') },
    { name: notes, edit: null },
    { name: 'idle', tokens: 6, edit: expect.stringContaining('disable-model-invocation') },
    { name: 'silent', tokens: null, usdPerMonth: null, edit: expect.stringContaining('disabledMcpjsonServers') },
  ]);
  // One write and two reads, in a history that counts as a week.
  expect(audit.items[0].usdPerMonth).toBeCloseTo(((2000 * (3.75 + 0.6)) / 1e6) * (30 / 7), 4);
  expect(auditLines(audit).join('\n')).toContain('size unmeasured');
  expect(existsSync(started)).toBe(false);
});

test('with no history, nothing is priced or called unused', async () => {
  const folder = scratchFolder();
  const rules = folder.write('CLAUDE.md', 'A rule.\n'.repeat(900));
  folder.write('.claude/skills/idle/SKILL.md', skill('idle'));
  const { items } = await auditPrompt(await scopeIn(folder));
  expect(items.filter(({ host }) => host === 'claude')).toMatchObject([
    { name: rules, usdPerMonth: null, edit: expect.stringContaining('451-900') },
  ]);
});

test.each([
  [
    'codex',
    'AGENTS.md',
    '.codex',
    'config.toml',
    '[mcp_servers.on]\n[mcp_servers.off]\nenabled = false\n[[skills.config]]\nname = "off"\nenabled = false',
  ],
  [
    'gemini',
    'GEMINI.md',
    '.gemini',
    'settings.json',
    '{"mcpServers":{"on":{},"off":{}},"mcp":{"excluded":["off"]},"skills":{"disabled":["off"]}}',
  ],
  [
    'opencode',
    'AGENTS.md',
    'opencode',
    'opencode.jsonc',
    '// mine\n{"mcp":{"on":{},"off":{"enabled":false}},"permission":{"skill":{"off":"deny"}}}',
  ],
])('%s: finds what is loaded, and passes over what is switched off', async (host, file, dir, config, text) => {
  const { root, write } = scratchFolder();
  const rules = write(`app/${file}`, 'Be brief.');
  write(`${dir}/${config}`, text);
  for (const name of ['on', 'off']) write(`${dir}/skills/${name}/SKILL.md`, skill(name));
  const env = { CODEX_HOME: join(root, '.codex'), GEMINI_CLI_HOME: root, XDG_CONFIG_HOME: root };
  const items = (await hosts[host].prompt()).itemsFor(join(root, 'app'), env);
  expect(items.map(({ kind, name }) => `${kind} ${name}`)).toEqual([`instructions ${rules}`, 'skill on', 'mcp on']);
});

test('a comment in a code block is no heading', () => {
  const text = `# A\nshort\n# B\n\`\`\`sh\n# comment\n${'z'.repeat(5000)}\n\`\`\`\n`;
  expect(trimOf('f', text).edit).toContain('lines 3-7 ("B") of f');
});
