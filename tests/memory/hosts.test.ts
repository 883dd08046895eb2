// The other real hosts, with only the memory pack installed. Claude Code is in product.test.ts.
import { expect } from 'vitest';
import { Sandbox } from '../harness/sandbox.ts';
import { codex, PLAIN_TOOLS_MODEL, shell } from '../hosts/codex/codex.ts';
import { trustHooks } from '../hosts/codex/trust.ts';
import { gemini, shell as geminiShell, OFFLINE_SETTINGS } from '../hosts/gemini/gemini.ts';
import { bash, opencode } from '../hosts/opencode/opencode.ts';
import { timesIn } from '../hosts/project.ts';

const FAILING = 'ls no-such-otter';
const NOTE = { title: 'Walrus deploys', text: 'They need the VPN.' };

async function withPinnedNote(box, host) {
  await box.install('memory', '--host', host);
  await box.toolkit(['memory', 'save', 'Herons nest upstream', '--pin']);
}

function expectRecall(turns) {
  expect([timesIn(turns[0], 'Herons nest upstream'), timesIn(turns[0], 'Checkpoint recalled')]).toEqual([1, 0]);
  expect(timesIn(turns.at(-1), 'latest first:\n- go\nLast')).toBe(1);
  expect(timesIn(turns.at(-1), `Last failing command:\n- ${FAILING}`)).toBe(1);
  expect(JSON.stringify(turns.at(-1).body)).toMatch(/Notes recalled.*Herons nest upstream.*Titles.*Walrus deploys/);
}

codex.test('Codex recalls notes at the start, and the checkpoint after a compaction', async () => {
  const box = Sandbox.create();
  box.write('.codex/config.toml', `model = "${PLAIN_TOOLS_MODEL}"\nmodel_auto_compact_token_limit = 50000\n`);
  await withPinnedNote(box, 'codex');
  await trustHooks(box);
  const save = { tool: 'memory_save', namespace: 'mcp__toolkit', input: NOTE };
  const script = [shell(FAILING), save, { ...shell('true'), inputTokens: 60_000 }, { text: 'Summary.' }, shell('true')];
  expectRecall((await codex.run(box, script)).turns);
});

opencode.test('OpenCode recalls notes at the start, and the checkpoint after a compaction', async () => {
  const box = Sandbox.create();
  await withPinnedNote(box, 'opencode');
  const save = { tool: 'toolkit_memory_save', input: NOTE };
  expectRecall(
    (await opencode.run(box, [bash(FAILING), save, { ...bash('true'), inputTokens: 900_000 }, bash('true')])).turns,
  );
});

gemini.test('Gemini CLI recalls notes at the start, and the checkpoint after a compaction', async () => {
  const box = Sandbox.create();
  box.write('.gemini/settings.json', {
    ...OFFLINE_SETTINGS,
    model: { compressionThreshold: 0.1 },
    tools: { allowed: ['run_shell_command'] },
  });
  box.write('.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  await withPinnedNote(box, 'gemini');
  const first = await gemini.run(box, [
    geminiShell(FAILING),
    { tool: 'mcp_toolkit_memory_save', input: NOTE },
    geminiShell('seq 3000'),
  ]);
  const script = [{ ...geminiShell('true'), inputTokens: 900_000 }, geminiShell('echo a'), geminiShell('echo b')];
  const second = await gemini.run(box, script, { args: ['--resume', 'latest'] });
  expectRecall([...first.turns, ...second.turns]);
});
