// What the compact pack does after a summary by a real host. Folds are tested beside each host.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { pack } from '../../packs/compact/index.ts';
import { packLoaders } from '../../packs/registry.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { codex, PLAIN_TOOLS_MODEL, shell } from '../hosts/codex/codex.ts';
import { trustHooks } from '../hosts/codex/trust.ts';
import { gemini, shell as geminiShell, OFFLINE_SETTINGS } from '../hosts/gemini/gemini.ts';
import { bash, opencode } from '../hosts/opencode/opencode.ts';
import { archivedElsewhere, hostStatus, originalsIn, timesIn } from '../hosts/project.ts';

const TOLD = 'the conversation before the summary is archived';

async function installed(box, host) {
  writeFileSync(join(box.project, 'log.txt'), `${'all is well\n'.repeat(600)}the walrus listens on port 5433\n`);
  writeFileSync(join(box.project, 'private.txt'), 'the walrus has a secret\n');
  await box.install('compact', '--host', host);
  await box.toolkit(['config', 'set', 'hooks.filter.exclude', '["head"]']);
  archivedElsewhere(box, 'the walrus of another conversation');
}

function expectFound(box, { text }) {
  expect(text).toMatch(/archived in this conversation: 1 matched.*listens on port 5433/s);
  const holding = (words) => originalsIn(box).filter((original) => original.includes(words)).length;
  expect(['port 5433', 'cat log.txt', 'private.txt', 'secret'].map(holding)).toEqual([1, 1, 0, 0]);
}

codex.test('Codex can search what two summaries dropped, and is told so', async () => {
  const box = Sandbox.create();
  box.write('.codex/config.toml', `model = "${PLAIN_TOOLS_MODEL}"\nmodel_auto_compact_token_limit = 50000\n`);
  await installed(box, 'codex');
  await trustHooks(box);
  const compaction = [{ ...shell('true'), inputTokens: 60_000 }, { text: 'Summary.' }];
  const search = { tool: 'expand', namespace: 'mcp__toolkit', input: { query: 'walrus' } };
  const script = [shell('cat log.txt'), shell('head private.txt'), ...compaction, ...compaction, search];
  const { turns, results } = await codex.run(box, script);
  expect([timesIn(turns[0], TOLD), timesIn(turns[4], TOLD)]).toEqual([0, 1]);
  expect([timesIn(turns[6], 'port 5433'), timesIn(turns[6], pack.instructions)]).toEqual([0, 1]);
  expectFound(box, results.at(-1));
  expect(await hostStatus(box, 'codex', 'compact')).toMatchObject({
    state: 'working',
    reason: expect.stringContaining('nothing is folded or saved here'),
  });
});

gemini.test('Gemini CLI can search what a summary dropped, at once, and is told so', async () => {
  const box = Sandbox.create();
  box.write('.gemini/settings.json', {
    ...OFFLINE_SETTINGS,
    model: { compressionThreshold: 0.1 },
    tools: { allowed: ['run_shell_command'] },
  });
  box.write('.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  await installed(box, 'gemini');
  await gemini.run(box, [geminiShell('cat log.txt'), geminiShell('head private.txt')]);
  const search = { tool: 'mcp_toolkit_expand', input: { query: 'walrus' } };
  const script = [
    { ...geminiShell('true'), inputTokens: 900_000 },
    search,
    geminiShell('echo a'),
    geminiShell('echo b'),
  ];
  const { turns } = await gemini.run(box, script, { args: ['--resume', 'latest'] });
  expect([timesIn(turns[1], 'port 5433'), timesIn(turns.at(-1), TOLD)]).toEqual([0, 1]);
  expectFound(box, turns[2].results.at(-1));
});

codex.test("Codex's default model is given every pack's sentence, and searches from a script", async () => {
  const box = Sandbox.create();
  const names = ['hooks', 'compact', 'memory', 'graph'];
  await box.install(...names, '--host', 'codex');
  const search = { script: 'text(await tools.mcp__toolkit__expand({ query: "walrus" }))' };
  const { turns, results } = await codex.run(box, [{ script: 'await tools.exec_command({ cmd: "sleep 1" })' }, search]);
  for (const name of names) expect(timesIn(turns.at(-1), (await packLoaders[name]()).instructions), name).toBe(1);
  expect(results.at(-1).text).toContain('0 originals archived in this conversation');
});

opencode.test('OpenCode can search what its own summary dropped, at once, and is told so', async () => {
  const box = Sandbox.create();
  await installed(box, 'opencode');
  const search = { tool: 'toolkit_expand', input: { query: 'walrus' } };
  const script = [
    bash('cat log.txt'),
    bash('head private.txt'),
    { ...bash('true'), inputTokens: 900_000 },
    search,
    bash('true'),
  ];
  const { turns } = await opencode.run(box, script);
  expect([timesIn(turns[3], 'port 5433'), timesIn(turns.at(-1), TOLD)]).toEqual([0, 1]);
  expectFound(box, turns[4].results.at(-1));
});
