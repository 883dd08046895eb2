import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { responses } from '../../harness/model/responses.ts';
import { realHost } from '../../harness/real-host.ts';

/** The one model of this Codex that calls tools itself. The others write scripts that do. */
export const PLAIN_TOOLS_MODEL = 'gpt-5.5';

export function codexBinary(modules = join(import.meta.dirname, 'node_modules')) {
  const vendor = join(modules, `@openai/codex-${process.platform}-${process.arch}`, 'vendor');
  return join(vendor, readdirSync(vendor)[0], 'bin', 'codex');
}

/** Settings are given as arguments, so that config.toml holds only what the test and toolkit put there. */
export const asArguments = (settings) => settings.flatMap((setting) => ['-c', setting]);

export const OFFLINE = asArguments([
  'check_for_update_on_startup=false',
  'analytics.enabled=false',
  'features.plugins=false',
  'features.apps=false',
]);

export const codex = realHost({
  name: 'codex',
  wire: responses,
  launch: (modules, modelUrl) => ({
    file: codexBinary(modules),
    args: [
      ...['exec', '--json', '--skip-git-repo-check', ...OFFLINE],
      ...asArguments([
        'model_provider="mock"',
        `model_providers.mock={name="mock",base_url="${modelUrl}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
      ]),
      'go',
    ],
    env: { MOCK_KEY: 'made-up' },
  }),
});

export const shell = (cmd) => ({ tool: 'exec_command', input: { cmd, login: false } });
