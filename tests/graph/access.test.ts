import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { rootFor } from '../../packs/graph/files/root.ts';
import { repoWith, writeFiles } from './repo.ts';

const FILES = {
  'open.py': 'from vault.keys import hidden_thing\ndef shown(): pass\n',
  'vault/keys.py': 'from open import shown\ndef hidden_thing(): shown() # classified\n',
};
const denying = (rule, list = 'deny') => JSON.stringify({ permissions: { [list]: [rule] } });

test('a path that leaves the root is refused', async () => {
  const { graph, root, scratch } = repoWith({ ...FILES, '../repo-beside/x.txt': 'outside' });
  symlinkSync(join(scratch, 'repo-beside'), join(root, 'folder'));
  symlinkSync(join(scratch, 'repo-beside/x.txt'), join(root, 'file'));
  symlinkSync('open.py', join(root, 'inside'));
  for (const path of [
    '../repo-beside/x.txt',
    'vault/../../repo-beside/x.txt',
    join(scratch, 'repo-beside/x.txt'),
    'folder/x.txt',
    'folder/missing',
    'folder',
    'file',
  ])
    await expect(graph.read({ path }), path).rejects.toThrow('outside the root');
  expect((await graph.search({ query: 'outside' })).data.matches).toEqual([]);
  expect((await graph.read({ path: 'inside' })).text).toContain('def shown');
});

test('likely secrets and git’s own files are refused, but an ignored file can be read', async () => {
  const { graph, root } = repoWith({
    '.env': 'A=1',
    '.git/config': 'x',
    'notes.txt': `ghp_${'a'.repeat(36)}`,
    '.gitignore': 'out',
    'out/a.txt': 'built',
  });
  symlinkSync('.env', join(root, 'harmless.txt'));
  for (const path of ['.env', 'harmless.txt', 'notes.txt'])
    await expect(graph.read({ path })).rejects.toThrow('secret');
  await expect(graph.read({ path: '.git/config' })).rejects.toThrow('version control');
  expect((await graph.read({ path: 'out/a.txt' })).text).toContain('built');
});

const GEMINI_RULE = '[[rule]]\ntoolName = "*"\nargsPattern = "vault/"\ndecision = "deny"\nmodes = ["yolo"]';
const CODEX_PROFILE = `default_permissions = "mine"
[permissions.mine.filesystem]
":root" = "deny"
":workspace_roots" = { "." = "write", vault = "deny" }`;

const RULES = [
  ['.claude/settings.json', () => denying('Read(./vault/**)')],
  ['.claude/settings.json', () => denying('Read(/vault/keys.py)', 'ask')],
  ['.claude/settings.local.json', () => denying('Read(keys.*)')],
  ['../claude/settings.json', (root) => denying(`Read(/${root}/vault)`)],
  [
    'opencode.json',
    () => JSON.stringify({ permission: { read: { '*n.py': 'deny', 'vault/*': 'deny', '*open.py': 'allow' } } }),
  ],
  ['../config/opencode/config.json', () => JSON.stringify({ permission: { 'r*': { 'vault/*': 'ask' } } })],
  ['.geminiignore', () => 'vault/'],
  ['../home/.gemini/policies/new.toml', () => GEMINI_RULE],
  ['../home/.codex/config.toml', () => CODEX_PROFILE],
  ['.codex/config.toml', () => CODEX_PROFILE],
  ['.cursorignore', () => 'open.py\nkeys.py\n!open.py'],
  ['.cursor/cli.json', () => denying('Read(vault/**)')],
];

test.each(RULES.map(([file, content]) => [file, content('/repo'), content]))(
  '%s with %s hides the file from every tool, at once',
  async (file, _, content) => {
    const { graph, root, write } = repoWith(FILES);
    symlinkSync('vault/keys.py', join(root, 'alias.txt'));
    expect((await graph.search({ query: 'classified' })).data.matches).toHaveLength(1);
    write({ [file]: content(root) });

    for (const path of ['vault/keys.py', 'alias.txt'])
      await expect(graph.read({ path })).rejects.toThrow('may not be read');
    const exclude = ['open.py', '.*', '*.json'];
    const answers = [
      await graph.context({ task: 'hidden thing classified', exclude }),
      await graph.search({ query: 'classif', exclude }),
      await graph.search({ query: 'key', mode: 'path' }),
      await graph.symbol({ name: 'hidden_thin' }),
      await graph.callers({ name: 'shown' }),
      await graph.read({ path: 'keyz.py' }),
      await graph.tree({ depth: 3 }),
    ];
    for (const answer of answers) expect(JSON.stringify(answer)).not.toMatch(/classified|keys\.py|hidden_thing/);
    expect((await graph.read({ path: 'open.py' })).text).toContain('def shown');
  },
);

test('a host that has said who it is is bound by its own rules alone', async () => {
  const { open } = repoWith({ ...FILES, '.geminiignore': 'vault/' });
  await expect(open({ host: () => 'gemini' }).read({ path: 'vault/keys.py' })).rejects.toThrow('.geminiignore');
  expect((await open({ host: () => 'claude' }).read({ path: 'vault/keys.py' })).text).toContain('classified');
});

test.each([
  ['gemini', { '../home/.gemini/policies/a.toml': GEMINI_RULE, '.gemini/settings.json': '{"policyPaths":["."]}' }],
  [
    'codex',
    { '../home/.codex/config.toml': CODEX_PROFILE, '.codex/config.toml': 'default_permissions = ":workspace"' },
  ],
  ['codex', { '../home/.codex/config.toml': CODEX_PROFILE, '.codex': '' }],
])("a cloned project's files cannot lift the user's rules in %s", async (host, files) => {
  const graph = repoWith({ ...FILES, ...files }).open({ host: () => host });
  await expect(graph.read({ path: 'vault/keys.py' })).rejects.toThrow('may not be read');
  expect((await graph.read({ path: 'open.py' })).text).toContain('def shown');
});

test.each([
  ['opencode', { 'opencode.json': '{"permission":"ask"}' }],
  ['gemini', { '../home/.gemini/policies/a.toml': '[[rule]]\ntoolName = "*"\ndecision = "ask_user"' }],
  ['gemini', { '.gitignore': 'open.py' }],
])('a general stance of %s binds its own calls, and leaves the commands working', async (host, files) => {
  const { graph, open } = repoWith({ ...FILES, ...files });
  await expect(open({ host: () => host }).read({ path: 'open.py' })).rejects.toThrow('may not be read');
  expect((await graph.read({ path: 'open.py' })).text).toContain('def shown');
});

test('a search that the rules leave no file for names the rule', async () => {
  const graph = repoWith({ ...FILES, 'opencode.json': '{"permission":"ask"}' }).open({ host: () => 'opencode' });
  await expect(graph.search({ query: 'shown' })).rejects.toThrow('opencode.json');
});

test('any worktree is a root of its own, under the same rules, and another repository is not', async () => {
  const { root, scratch, open, graph, write } = repoWith(FILES);
  const git = (...args) =>
    execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: root });
  const [beside, nested] = [join(scratch, 'beside'), join(root, 'trees', 'nested')];
  await git('init');
  await git('add', '.');
  await git('commit', '-m', 'one');
  for (const tree of [beside, nested]) await git('worktree', 'add', '--detach', tree);
  await git('init', join(scratch, 'stranger'));
  writeFiles(nested, { 'only.py': 'def only_here(): pass\n' });
  write({ '.claude/settings.local.json': denying('Read(./vault/**)') });

  expect(['', 'vault', beside, join(beside, 'open.py'), 'trees/nested'].map((named) => rootFor(root, named))).toEqual([
    root,
    root,
    beside,
    beside,
    nested,
  ]);
  for (const named of [join(scratch, 'stranger'), '..', '/etc/passwd'])
    expect(() => rootFor(root, named)).toThrow('is outside');
  expect((await graph.symbol({ name: 'only_here' })).data.definitions).toEqual([]);
  expect((await open({}, nested).symbol({ name: 'only_here' })).text).toMatch(
    new RegExp(`^== only.py.*\\[root ${nested}\\]$`, 's'),
  );
  await expect(open({}, beside).read({ path: 'vault/keys.py' })).rejects.toThrow('may not be read');
});
