import { join } from 'node:path';

/** The pinned Claude Code, and the environment in which it talks to a mock and to nothing else. */
export const claudeLaunch = (modules, modelUrl) => ({
  file: join(modules, `@anthropic-ai/claude-code-${process.platform}-${process.arch}`, 'claude'),
  env: {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: 'sk-ant-made-up',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  },
});
