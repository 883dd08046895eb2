// The graph refuses the files that each real host refuses, and no others.
import { join } from 'node:path';
import { expect } from 'vitest';
import { Sandbox } from '../harness/sandbox.ts';
import { codex, codexBinary } from '../hosts/codex/codex.ts';
import { gemini, OFFLINE_SETTINGS } from '../hosts/gemini/gemini.ts';
import { opencode } from '../hosts/opencode/opencode.ts';
import { repoWith, writeFiles } from './repo.ts';

const PATHS = ['open.py', 'x.cfg', 'a/y.cfg', 'a/keep.log', 'a/run.log', 'vault/plan.py', 'vault/pub/ok.py'];

function machine(host) {
  const box = Sandbox.create();
  writeFiles(box.project, Object.fromEntries(PATHS.map((path) => [path, `content of ${path}\n`])));
  const env = {
    CODEX_HOME: join(box.home, '.codex'),
    GEMINI_CLI_HOME: box.home,
    XDG_CONFIG_HOME: join(box.home, '.config'),
  };
  const graph = repoWith({}).open({ host: () => host, env, project: box.project }, box.project);
  const ours = async () => {
    const refused = [];
    for (const path of PATHS) {
      await graph.read({ path }).catch((error) => {
        expect(error.message).toContain('may not be read');
        refused.push(path);
      });
    }
    return refused;
  };
  return { box, ours };
}

const unread = (text) => PATHS.filter((path) => !text.includes(`content of ${path}`));

codex.test("Codex's permission profiles", async () => {
  const { box, ours } = machine('codex');
  const profile = (name, parent, entries) =>
    `[permissions.${name}]\nextends = "${parent}"\n[permissions.${name}.filesystem]\n${entries}\n`;
  const inProject = (entries) => profile('mine', ':workspace', `":workspace_roots" = { ${entries} }`);
  const cases = [
    [inProject('"vault" = "deny", "vault/pub" = "read", "*.cfg" = "deny"'), ['x.cfg', ...PATHS.slice(5)]],
    [inProject('"**/*.{cfg,log}" = "none", "a/y.cfg" = "read"'), PATHS.slice(1, 5)],
    [
      profile('base', ':read-only', `"${box.project}/a/**/*.log" = "deny"\n"${box.project}/x.cfg" = "deny"`) +
        profile('mine', 'base', `"${box.project}/x.cfg" = "read"`),
      ['a/keep.log', 'a/run.log'],
    ],
    [
      `[permissions.mine.filesystem]\n":minimal" = "read"\n"${codexBinary()}" = "read"\n":workspace_roots" = { a = "read" }`,
      PATHS.filter((path) => !path.startsWith('a/')),
    ],
    [profile('other', ':workspace', `"${box.project}/a" = "deny"`) + inProject('"." = "write"'), []],
  ];
  for (const [config, expected] of cases) {
    box.write('.codex/config.toml', `default_permissions = "mine"\n${config}`);
    const { stdout } = await box.run(codexBinary(), ['sandbox', '--', 'cat', ...PATHS], { env: { PATH: '/usr/bin' } });
    expect({ config, host: unread(stdout), ours: await ours() }).toEqual({ config, host: expected, ours: expected });
  }
});

gemini.test("Gemini CLI's policies and ignore files", async () => {
  const { box, ours } = machine('gemini');
  const rule = (pattern, decision, more = 'priority = 10') =>
    `[[rule]]\ntoolName = "read_file"\nargsPattern = '${pattern}'\ndecision = "${decision}"\n${more}\n`;
  box.write('.gemini/settings.json', OFFLINE_SETTINGS);
  box.write('.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  expect(await ours()).toEqual([]);
  box.write(
    '.gemini/policies/mine.toml',
    rule(String.raw`\x00"file_path":"vault/`, 'deny') +
      rule('vault/pub/', 'allow', 'priority = 20') +
      rule('vault/', 'allow', 'priority = 30\nmodes = ["yolo"]') +
      rule(String.raw`(?i)X\.CFG`, 'ask_user') +
      rule('open(?=.py)', 'deny'),
  );
  writeFiles(box.project, { '.gitignore': '*.log', 'a/.gitignore': '!keep.log', '.geminiignore': 'y.cfg' });

  const { results } = await gemini.run(
    box,
    PATHS.map((path) => ({ tool: 'read_file', input: { file_path: path } })),
  );
  const expected = ['x.cfg', 'a/y.cfg', 'a/run.log', 'vault/plan.py'];
  expect({ host: unread(JSON.stringify(results)), ours: await ours() }).toEqual({ host: expected, ours: expected });
});

opencode.test("OpenCode's read permissions", async () => {
  const { box, ours } = machine('opencode');
  const read = { '*': 'allow', '*.cfg': 'deny', 'vault/*': 'deny', 'vault/pub/*': 'allow' };
  box.write('.config/opencode/opencode.json', { permission: { read } });
  await box.run('/usr/bin/git', ['init']);
  const { results } = await opencode.run(
    box,
    PATHS.map((path) => ({ tool: 'read', input: { filePath: join(box.project, path) } })),
  );
  const expected = ['x.cfg', 'a/y.cfg', 'vault/plan.py'];
  expect({ host: unread(JSON.stringify(results)), ours: await ours() }).toEqual({ host: expected, ours: expected });
});
