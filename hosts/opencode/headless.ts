import { join } from 'node:path';
import * as v from 'valibot';
import { ToolkitError } from '../../core/errors.ts';
import { lastEvent } from '../common/last-event.ts';
import type { Account, Headless } from '../headless.ts';

const PROVIDERS = ['anthropic', 'openai'];

const FailureSchema = v.object({
  type: v.literal('error'),
  error: v.object({ data: v.optional(v.object({ message: v.optional(v.string()) })) }),
});

function account(name: string): Account {
  const [, provider = '', model = ''] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  if (!PROVIDERS.includes(provider)) {
    throw new ToolkitError(`OpenCode cannot be run headless with the model "${name}".`, {
      next: `Name it as ${PROVIDERS.map((one) => `${one}/MODEL`).join(' or ')}.`,
    });
  }
  const prefix = provider.toUpperCase();
  const keyAdvice = `Export an API key as ${prefix}_API_KEY. The logins in OpenCode's auth.json are not copied.`;
  return { provider, model, keys: [`${prefix}_API_KEY`], keyAdvice, urlVariable: `${prefix}_BASE_URL` };
}

export const headless: Headless = {
  program: 'opencode',
  permits:
    'edit files in the copy, fetch web pages, and run any shell command as you. There is no sandbox: a command can reach your other files and the network',
  account,
  folders: (home) => ({ XDG_CONFIG_HOME: join(home, '.config'), XDG_DATA_HOME: join(home, '.local', 'share') }),
  files: ({ home, model, baseUrl }) => ({
    [join(home, '.config', 'opencode', 'opencode.json')]: JSON.stringify({
      autoupdate: false,
      share: 'disabled',
      snapshot: false,
      provider: { [account(model).provider]: { options: { baseURL: baseUrl } } },
    }),
  }),
  launch: ({ model, project }) => ({
    // With a title it asks no model for one, a request that its database would not show.
    args: ['run', '--format=json', '--title=bench', `--model=${model}`],
    env: { PWD: project, OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_LSP_DOWNLOAD: '1' },
  }),
  ending(output) {
    const failure = lastEvent(output, FailureSchema);
    return failure && { is: 'error', message: failure.error.data?.message };
  },
};
