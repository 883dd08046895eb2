import { join } from 'node:path';
import { expect } from 'vitest';
import { anthropic } from '../harness/model/anthropic.ts';
import { generateContent } from '../harness/model/gemini.ts';
import { responses } from '../harness/model/responses.ts';
import { codex, codexBinary, PLAIN_TOOLS_MODEL, shell } from '../hosts/codex/codex.ts';
import { gemini, shell as geminiShell } from '../hosts/gemini/gemini.ts';
import { bash, opencode } from '../hosts/opencode/opencode.ts';
import { benchRig, KEY, modelThat, PLAIN, TASK } from './rig.ts';

const modules = (host, path) => join(import.meta.dirname, '../hosts', host, 'node_modules', path);

/** These hosts are slow to start, so the cap lets only the arm with packs run. */
async function expectOneRun({ wire, run, programs, connect, ...file }) {
  const arms = [PLAIN, { name: 'hooks', packs: ['hooks'] }];
  const { box, args, leftovers } = benchRig({ ...file, arms, seed: 1, max_usd: 2, max_run_usd: 2 }, { programs });
  const model = await modelThat(wire, ({ results }) => (results.length === 0 ? run('touch mark') : { text: 'Done.' }));
  Object.assign(box.env, connect(model.url, box));
  const before = box.snapshot();
  const report = await box.json([...args, '--yes']);
  expect(report, JSON.stringify(report.runs ?? report)).toMatchObject({
    stopped: 'cap',
    runs: [{ arm: 'hooks', outcome: 'passed', turns: 2 }],
  });
  expect(report.spentUsd).toBeGreaterThan(0);
  expect(JSON.stringify(model.turns[0].body)).toContain(TASK.prompt);
  expect(JSON.stringify(model.turns[0].headers)).toContain(KEY);
  expect([box.snapshot(), leftovers()]).toEqual([before, []]);
}

codex.test('Codex', () =>
  expectOneRun({
    ...{ host: 'codex', model: PLAIN_TOOLS_MODEL, wire: responses, run: shell, programs: { codex: codexBinary() } },
    connect(url, box) {
      box.write('.codex/config.toml', `openai_base_url = "${url}/v1"\n`);
      return { OPENAI_API_KEY: KEY };
    },
  }),
);

gemini.test('Gemini CLI', () =>
  expectOneRun({
    ...{ host: 'gemini', model: 'gemini-2.5-pro', wire: generateContent, run: geminiShell },
    programs: { gemini: modules('gemini', '@google/gemini-cli/bundle/gemini.js'), node: process.execPath },
    connect: (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url }),
  }),
);

const OFFLINE = {
  npm_config_offline: 'true',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
};

opencode.test('OpenCode', () =>
  expectOneRun({
    ...{ host: 'opencode', model: 'anthropic/claude-sonnet-4-5', wire: anthropic, run: bash },
    pass_env: Object.keys(OFFLINE),
    programs: { opencode: modules('opencode', `opencode-${process.platform}-${process.arch}/bin/opencode`) },
    connect: (url) => ({ ...OFFLINE, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: `${url}/v1` }),
  }),
);
