import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { ROOT } from '../../build/project.ts';
import { Store } from '../../core/store/store.ts';
import { Home } from '../../core/system/home.ts';
import { anthropic } from '../harness/model/anthropic.ts';
import { startModel } from '../harness/model/mock.ts';
import { program, testNeeding } from '../harness/needs.ts';
import { processesUnder } from '../harness/processes.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { claude } from '../hosts/claude/claude.ts';
import { billedSession, jsonl, START } from '../measure/transcripts.ts';
import { openTerminal } from '../tui/terminal.ts';

const SETTINGS = '.claude/settings.json';
const THEIRS = `{\n\t"statusLine": {"type": "command", "command": "echo \\"it's\\" mine # \\u00e9", "padding": 1}\n}\n`;
const posixTest = test.skipIf(process.platform === 'win32');

const statusline = (box, verb) => box.json(['statusline', verb, '--yes']);

/** What the host would show. */
async function shown(box, payload = { cost: { total_cost_usd: 2 } }) {
  const { command } = JSON.parse(box.read(SETTINGS)).statusLine;
  return (await box.run('/bin/sh', ['-c', command], { input: JSON.stringify(payload), env: { NO_COLOR: '1' } })).stdout;
}

posixTest(
  "the user's line is kept and shown, outlives our data dir and our state, and comes back exactly",
  async () => {
    const box = Sandbox.create({ homeName: "o'dd home" });
    box.write(SETTINGS, THEIRS);
    const before = box.snapshot();
    expect(await statusline(box, 'install')).toMatchObject({ exitCode: 0, hosts: [{ keepsYours: true }] });
    expect(await shown(box)).toBe("it's mine\n$2.00\n");
    expect(readdirSync(join(box.dataDir, 'cache')).filter((name) => name.endsWith('-statusline'))).toHaveLength(1);
    expect(await statusline(box, 'install')).toMatchObject({ changed: false });
    await statusline(box, 'remove');
    expect(box.read(SETTINGS)).toBe(THEIRS);

    await statusline(box, 'install');
    await box.toolkit(['uninstall', '--yes']);
    expect(box.snapshot()).toEqual(before);

    await statusline(box, 'install');
    rmSync(box.dataDir, { recursive: true });
    expect(await shown(box)).toBe("it's mine\n");
    await statusline(box, 'install');
    expect(await shown(box)).toBe("it's mine\n$2.00\n");
    for (const file of ['state.json', 'state.copy.json']) box.write(`.toolkit/${file}`, '{');
    await statusline(box, 'remove');
    expect(JSON.parse(box.read(SETTINGS)).statusLine).toMatchObject(JSON.parse(THEIRS).statusLine);
  },
);

posixTest("the saving is the session's by stats, and a line that replaced ours stays", async () => {
  const box = Sandbox.create();
  await statusline(box, 'install');
  const steps = Array.from({ length: 9 }, () => ({ output: 'x'.repeat(8000) }));
  const transcript = box.write('.claude/projects/app/s.jsonl', jsonl(billedSession('s', steps)));
  {
    using store = new Store(new Home(box.dataDir), { retention: () => ({}), now: () => START + 11_000 });
    store.measurements.recordDecisions(
      {
        type: 'tool-result',
        origin: { host: 'claude', session: 's', project: '/app' },
        call: { id: 's-t0', name: 'Bash' },
      },
      [
        {
          pack: 'hooks',
          feature: 'filter',
          action: 'replace',
          reason: '',
          bytesBefore: 9e5,
          bytesAfter: 8000,
          micros: 1,
        },
      ],
    );
  }
  const payload = { session_id: 's', transcript_path: transcript };
  expect(await shown(box, payload)).toBe('saving unmeasured\n');
  const { net } = (await box.json(['stats', '--pack', 'hooks'])).pack.estimated;
  expect(net.costUsd).toBeGreaterThan(1);
  await vi.waitUntil(() => processesUnder(box.dataDir).length === 0, 60_000);
  expect(await shown(box, payload)).toBe(`saved ~$${net.costUsd.toFixed(2)}\n`);
  await box.toolkit(['off']);
  expect(await shown(box, payload)).toBe('toolkit off\n');

  const replaced = { statusLine: { type: 'command', command: 'date' } };
  box.write(SETTINGS, replaced);
  await box.toolkit(['update', '--yes']);
  expect(JSON.parse(box.read(SETTINGS))).toEqual(replaced);
  expect((await box.toolkit(['statusline'])).stdout).toContain('is off');
});

const inClaude = testNeeding(claude.unmet, program('tmux'));

inClaude("the real Claude Code shows the user's line and ours, from its own figures", async () => {
  const box = Sandbox.create();
  box.write(SETTINGS, THEIRS);
  box.write('.claude.json', {
    hasCompletedOnboarding: true,
    theme: 'dark',
    projects: { [box.project]: { hasTrustDialogAccepted: true } },
  });
  await statusline(box, 'install');
  // The host may draw the line just before it has the answer's figures, and then not again until this has passed.
  box.editJson(SETTINGS, ({ statusLine }) => Object.assign(statusLine, { refreshInterval: 1 }));
  const limited = {
    ...anthropic,
    answer(body, response, step, number) {
      const reset = Math.round(Date.now() / 1000) + 9000;
      const limits = { status: 'allowed', '5h-utilization': 0.26, '5h-reset': reset };
      for (const [name, value] of Object.entries(limits))
        response.setHeader(`anthropic-ratelimit-unified-${name}`, value);
      anthropic.answer(body, response, step, number);
    },
  };
  const usage = { cache_creation_input_tokens: 60_000, cache_creation: { ephemeral_5m_input_tokens: 60_000 } };
  const model = await startModel(limited, [{ text: 'Hello.', usage }]);
  const binary = `tests/hosts/claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`;
  const terminal = openTerminal(box, `exec '${join(ROOT, binary)}' go`, {
    columns: 120,
    env: {
      ANTHROPIC_BASE_URL: model.url,
      // The host reports limits for a subscription only.
      CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-made-up',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    },
  });
  await terminal
    .shows(/it's mine\n\s*context [█░]{8} [1-9]\d?% · \$0\.[1-9]\d · 5h 26% \(resets 2h\d\dm\) · cache [2-4]m left/)
    .finally(model.close);
});
