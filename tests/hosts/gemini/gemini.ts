import { join } from 'node:path';
import { generateContent } from '../../harness/model/gemini.ts';
import { realHost } from '../../harness/real-host.ts';

/** What a user's `~/.gemini/settings.json` needs for the host to run offline with a key. */
export const OFFLINE_SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
};

export const gemini = realHost({
  name: 'gemini',
  wire: generateContent,
  launch: (modules, modelUrl) => ({
    file: process.execPath,
    args: [join(modules, '@google/gemini-cli/bundle/gemini.js'), '-p', 'go', '-m', 'gemini-2.5-pro', '-o', 'json'],
    env: { GEMINI_API_KEY: 'made-up', GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_CLI_NO_RELAUNCH: '1' },
  }),
});

export const shell = (command) => ({ tool: 'run_shell_command', input: { command } });
