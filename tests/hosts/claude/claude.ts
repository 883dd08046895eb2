import { join } from 'node:path';
import { anthropic } from '../../harness/model/anthropic.ts';
import { realHost } from '../../harness/real-host.ts';

export const claude = realHost({
  name: 'claude',
  wire: anthropic,
  launch: (modules, modelUrl) => ({
    file: join(modules, `@anthropic-ai/claude-code-${process.platform}-${process.arch}`, 'claude'),
    args: ['-p', 'go', '--output-format', 'stream-json', '--verbose'],
    env: {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: 'sk-ant-made-up',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    },
  }),
});

export const bash = (command) => ({ tool: 'Bash', input: { command } });
