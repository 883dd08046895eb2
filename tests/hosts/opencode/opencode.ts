import { join } from 'node:path';
import { anthropic } from '../../harness/model/anthropic.ts';
import { realHost } from '../../harness/real-host.ts';

export const opencode = realHost({
  name: 'opencode',
  wire: anthropic,
  launch: (modules, modelUrl, sandbox) => ({
    file: join(modules, `opencode-${process.platform}-${process.arch}`, 'bin', 'opencode'),
    args: ['run', '--format', 'json', '--title', 'test', 'go'],
    env: {
      // Given here, so that the config files hold only what the test and toolkit put there.
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        autoupdate: false,
        share: 'disabled',
        snapshot: false,
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${modelUrl}/v1`, apiKey: 'made-up' } } },
      }),
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
      PWD: sandbox.project,
    },
  }),
});

export const bash = (command) => ({ tool: 'bash', input: { command, description: 'Run it' } });
