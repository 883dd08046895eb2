import { join } from 'node:path';
import type { Headless } from '../headless.ts';
import { settingsIn } from './paths.ts';

export const headless: Headless = {
  program: 'gemini',
  permits:
    'use every tool, and so run any shell command as you. There is no sandbox: a command can reach your other files and the network',
  account: (model) => ({
    provider: 'google',
    model,
    keys: ['GEMINI_API_KEY'],
    keyAdvice: 'Export an API key as GEMINI_API_KEY. A Google login cannot be used without copying it.',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
  }),
  folders: (home) => ({ GEMINI_CLI_HOME: home }),
  files: ({ home }) => ({
    [settingsIn(join(home, '.gemini'))]: JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
    }),
  }),
  launch: ({ model, baseUrl }) => ({
    args: [`--model=${model}`, '--approval-mode=yolo', '--output-format=json'],
    env: { GOOGLE_GEMINI_BASE_URL: baseUrl, GEMINI_CLI_NO_RELAUNCH: '1' },
  }),
};
