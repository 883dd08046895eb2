import { join } from 'node:path';
import * as v from 'valibot';
import { lastEvent } from '../common/last-event.ts';
import type { Headless } from '../headless.ts';

const ResultSchema = v.object({
  type: v.literal('result'),
  subtype: v.string(),
  is_error: v.boolean(),
  result: v.optional(v.string()),
});

const dirIn = (home: string): string => join(home, '.claude');

export const headless: Headless = {
  program: 'claude',
  permits:
    'edit files in the copy, and run any shell command as you. There is no sandbox: a command can reach your other files and the network',
  account: (model) => ({
    provider: 'anthropic',
    model: model.replace(/\[1m\]$/, ''),
    keys: ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'],
    keyAdvice:
      'Export ANTHROPIC_API_KEY, or for a subscription run "claude setup-token" and export its token as CLAUDE_CODE_OAUTH_TOKEN.',
    urlVariable: 'ANTHROPIC_BASE_URL',
  }),
  folders: (home) => ({ CLAUDE_CONFIG_DIR: dirIn(home) }),
  files: ({ home, baseUrl }) => ({
    [join(dirIn(home), 'settings.json')]: JSON.stringify({ env: { ANTHROPIC_BASE_URL: baseUrl } }),
  }),
  launch: ({ model, limitUsd }) => ({
    args: [
      ...['--print', '--output-format', 'json', `--model=${model}`, `--max-budget-usd=${limitUsd}`],
      ...['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,PowerShell'],
    ],
    env: { DISABLE_AUTOUPDATER: '1', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  }),
  ending(output) {
    const result = lastEvent(output, ResultSchema);
    if (result?.subtype === 'error_max_budget_usd') return { is: 'limit' };
    return result?.is_error ? { is: 'error', message: result.result } : undefined;
  },
};
