// Runs tests/hosts/claude and tests/hosts/codex through the installed daemon, against the providers' own rules.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import { stopDaemon } from '../../packs/proxy/daemon/control.ts';
import { startModel } from '../harness/model/mock.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { bash, claude, onceConnected } from '../hosts/claude/claude.ts';
import { codex, codexBinary, OFFLINE } from '../hosts/codex/codex.ts';
import { UNBOUND } from './agent.ts';
import { BOUND_GPT } from './codex-agent.ts';
import { proxySandbox } from './installed.ts';
import { billedMessages, billedResponses } from './provider/for-hosts.ts';
import { Provider } from './provider/provider.ts';

codex.test(
  'Codex on its default model loses no reasoning to the proxy for as long as that is in its path',
  async () => {
    const { box, home, proxyState } = proxySandbox();
    const provider = Object.assign(new Provider(), { dropsReasoning: true });
    const printing = (cmd) => ({ script: `text(await tools.exec_command({cmd: "${cmd}", login: false}))` });
    const after = (change, step) => async () => {
      await change();
      return step;
    };
    const model = await startModel(billedResponses(provider), [
      ...['./test', 'seq 100000 101500', 'echo 1', 'echo 2', 'echo 3'].map(printing),
      { text: 'Done.' },
      // Resumed, with a new daemon.
      after(() => writeFileSync(home.configFile, 'not toml'), printing('echo 4')),
      after(() => writeFileSync(home.configFile, 'proxy.mode = "observe"'), printing('echo 5')),
      after(() => box.json(['off']), printing('./test')),
    ]);
    writeFileSync(join(box.project, 'test'), `#!/bin/sh\ncat <<'END'\n${noisyTestRun()}\nEND\nexit 1\n`, {
      mode: 0o755,
    });
    box.write('.codex/config.toml', `openai_base_url = "${model.url}/v1"\n`);
    await box.install('hooks', 'proxy', '--host', 'codex');
    writeFileSync(home.configFile, 'proxy.archive.age = 1\n');
    const run = async (...args) => {
      const options = ['exec', '--json', '--skip-git-repo-check', '--dangerously-bypass-hook-trust', ...OFFLINE];
      const env = { PATH: '/usr/bin:/bin', SHELL: '/bin/bash', CODEX_API_KEY: 'sk-made-up' };
      const { failed, all } = await box.run(codexBinary(), [...options, ...args], { env, timeout: 150_000 });
      expect(failed, all).toBe(false);
      return model.turns.at(-1).results.map(({ text }) => JSON.parse(text.slice(text.indexOf('{'))));
    };

    const [tests, numbers] = await run('go');
    expect(model.turns[0].body.model).toBe(BOUND_GPT);
    expect(tests).toMatchObject({ exit_code: 1, output: expect.stringContaining('is stale') });
    expect([tests.output.includes('case 150'), noticeIdIn(tests.output)]).toEqual([false, expect.any(String)]);

    await stopDaemon(home, proxyState(), 60_000);
    const resumed = await run('resume', '--last', 'more');
    expect(resumed.slice(0, 2)).toEqual([tests, numbers]);
    expect(resumed.at(-1).output).toContain('case 150');
    expect(model.turns.at(-1).body.input.filter(({ type }) => type === 'reasoning')).toHaveLength(9);
    expect([...provider.dropped]).toEqual([]);

    // A new process goes direct after `off`, and nothing of ours is there to send the result as it was.
    await run('resume', '--last', 'direct');
    expect(provider.dropped.size).toBe(9);
    model.close();
  },
);

claude.test(
  "Claude Code's history never outgrows the window behind the proxy, so `off` cannot overflow it",
  async () => {
    const { box, home } = proxySandbox();
    const provider = Object.assign(new Provider(), { binds: false, windowTokens: 200_000 });
    // Some 8,200 tokens each, and 250,000 in all.
    const steps = Array.from({ length: 31 }, (_, n) => bash(`seq ${n + 100}000 ${n + 103}499`));
    const off = async () => {
      await box.json(['off']);
      return bash('sleep 2');
    };
    const script = [onceConnected(box, steps[0]), ...steps.slice(1), off, bash('echo direct')];
    const model = await startModel(billedMessages(provider), script);
    box.write('.claude/settings.json', { permissions: { allow: ['Bash'] }, env: { ANTHROPIC_BASE_URL: model.url } });
    await box.install('proxy', '--host', 'claude');
    writeFileSync(home.configFile, 'proxy.archive.age = 1\n');
    const { turns, results } = await claude.run(box, model, { args: ['--model', UNBOUND] });

    const stubs = turns.map(({ results }) => results.filter(({ text }) => noticeIdIn(text)).length);
    // With or without us, this host compacts when the provider turns down the first result that does not fit.
    const excess = provider.rejected.map((message) => Number(/\d+/.exec(message)) - provider.windowTokens);
    expect([provider.summaries, excess.filter((tokens) => tokens > 8300)]).toEqual([1, []]);
    expect(Math.max(...stubs.slice(0, 20))).toBeGreaterThan(3);
    expect(stubs[steps.length]).toBeGreaterThan(3);
    expect([stubs.at(-1), results.at(-1).text]).toEqual([0, expect.stringMatching(/^direct/)]);
  },
);
