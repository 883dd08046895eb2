// Runs tests/hosts/codex through the installed daemon, which was not started with the session's environment.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { startModel } from '../harness/model/mock.ts';
import { responses } from '../harness/model/responses.ts';
import { noisyTestRun } from '../harness/samples.ts';
import { asArguments, codex } from '../hosts/codex/codex.ts';
import { proxySandbox } from '../proxy/installed.ts';

const script = (cmd) => ({ script: `text((await tools.exec_command({cmd: "${cmd}", login: false})).output)` });

codex.test("Codex: a project's exclusion and a session's TOOLKIT_RAW hold in the proxy", async () => {
  const { box } = proxySandbox();
  const model = await startModel(responses, [
    script('./payroll'),
    script('./test'),
    { text: 'Done.' },
    script('./test'),
  ]);
  for (const name of ['payroll', 'test'])
    writeFileSync(join(box.project, name), `#!/bin/sh\ncat <<'END'\n${noisyTestRun()}\n${name}\nEND\n`, {
      mode: 0o755,
    });
  writeFileSync(join(box.project, '.toolkit.toml'), 'hooks.filter.exclude = ["payroll"]\n');
  box.write('.codex/config.toml', `openai_base_url = "${model.url}/v1"\n`);
  await box.install('proxy', 'hooks', '--host', 'codex');
  const args = ['--dangerously-bypass-hook-trust', ...asArguments(['model_provider="openai"'])];
  const wholeIn = async (target, env) => {
    const { results } = await codex.run(box, target, { args, env: { CODEX_API_KEY: 'sk-made-up', ...env } });
    return results.map(({ text }) => text.includes('case 150'));
  };

  expect(await wholeIn({ ...model, close() {} })).toEqual([true, false]);
  expect(await wholeIn(model, { TOOLKIT_RAW: '1' })).toEqual([true]);
});
