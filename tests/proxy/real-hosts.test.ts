// Runs tests/hosts/claude, tests/hosts/codex and tests/hosts/opencode through the installed daemon.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { stopDaemon } from '../../packs/proxy/daemon/control.ts';
import { anthropic } from '../harness/model/anthropic.ts';
import { startModel } from '../harness/model/mock.ts';
import { responses } from '../harness/model/responses.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { bash, claude } from '../hosts/claude/claude.ts';
import { asArguments, codex, PLAIN_TOOLS_MODEL, shell } from '../hosts/codex/codex.ts';
import { opencode, bash as opencodeBash } from '../hosts/opencode/opencode.ts';
import { proxySandbox } from './installed.ts';

const OLD = 'seq 100000 101500';
const LAST_LINES = '101499\n101500';
/** One large result, and enough small ones after it for a batch to pay. */
const work = (run) => [run(OLD), ...[1, 2, 3, 4].map((n) => run(`echo ${n}`))];
const stubIn = ({ results }) => noticeIdIn(results[0].text);

/** Leaves the daemon stopped, so that the session's own hook has to start it. */
async function installed({ box, home, proxyState }, host, ...packs) {
  await box.install('proxy', ...packs, '--host', host);
  writeFileSync(home.configFile, 'proxy.archive.age = 1\n');
  await stopDaemon(home, proxyState(), 60_000);
}

claude.test('Claude Code: its default model is relayed whole, and each request counts once', async () => {
  const sandbox = proxySandbox();
  const { box } = sandbox;
  const model = await startModel(anthropic, work(bash));
  box.write('.claude/settings.json', { permissions: { allow: ['Bash'] }, env: { ANTHROPIC_BASE_URL: model.url } });
  await installed(sandbox, 'claude');
  const { turns, results } = await claude.run(box, model);

  expect(results[0].text).toContain(LAST_LINES);
  expect(JSON.stringify(turns.at(-1).body.context_management)).not.toContain('clear_tool_uses');
  const { notes } = await box.json(['stats', '--pack', 'proxy']).then(({ pack }) => pack);
  expect(notes.join()).toContain(`its history may not be edited: ${turns.length - 1}`);
  const { requests, costUsd } = (await box.json(['stats'])).totals;
  expect([requests, costUsd > 0]).toEqual([turns.length, true]);
});

codex.test("Codex: old results become stubs, and code mode's output is filtered", async () => {
  const sandbox = proxySandbox();
  const { box } = sandbox;
  const model = await startModel(responses, [
    ...work(shell),
    (turn) => ({ tool: 'expand', namespace: 'mcp__toolkit', input: { id: stubIn(turn) } }),
    { text: 'Done.' },
    { script: 'text((await tools.exec_command({cmd: "./test", login: false})).output)' },
  ]);
  writeFileSync(join(box.project, 'test'), `#!/bin/sh\ncat <<'END'\n${noisyTestRun()}\nEND\n`, { mode: 0o755 });
  box.write('.codex/config.toml', `openai_base_url = "${model.url}/v1"\n`);
  await installed(sandbox, 'codex', 'hooks');
  const kept = { ...model, close() {} };
  const args = ['--dangerously-bypass-hook-trust', ...asArguments(['model_provider="openai"'])];
  const env = { CODEX_API_KEY: 'sk-made-up' };

  const plain = await codex.run(box, kept, { args: [...args, '-m', PLAIN_TOOLS_MODEL], env });
  expect(plain.results.at(-1).text).toContain(LAST_LINES);
  const [{ text }] = (await codex.run(box, model, { args, env })).results;
  expect([noticeIdIn(text), text.includes('is stale'), text.includes('case 150')]).toEqual([
    expect.any(String),
    true,
    false,
  ]);
  expect((await box.json(['stats'])).totals.requests).toBe(model.turns.length);
});

opencode.test('OpenCode: old results become stubs, and come back', async () => {
  const sandbox = proxySandbox();
  const { box } = sandbox;
  const model = await startModel(anthropic, [
    ...work(opencodeBash),
    (turn) => ({ tool: 'toolkit_expand', input: { id: stubIn(turn) } }),
  ]);
  box.write('.config/opencode/opencode.json', {
    ...{ autoupdate: false, share: 'disabled', snapshot: false, model: 'anthropic/claude-sonnet-4-5' },
    provider: { anthropic: { options: { baseURL: `${model.url}/v1`, apiKey: 'made-up' } } },
  });
  await installed(sandbox, 'opencode');
  const { turns, results } = await opencode.run(box, model, { env: { OPENCODE_CONFIG_CONTENT: '{}' } });
  expect(results.at(-1).text).toContain(LAST_LINES);
  expect(JSON.stringify(turns.at(-1).body).match(/"cache_control"/g)).toHaveLength(4);
  expect((await box.json(['stats'])).totals.requests).toBe(turns.length);
});
