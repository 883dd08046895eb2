import { join } from 'node:path';
import { stringify } from 'smol-toml';
import * as v from 'valibot';
import { lastEvent } from '../common/last-event.ts';
import type { Headless } from '../headless.ts';

const FailureSchema = v.object({ type: v.literal('turn.failed'), error: v.object({ message: v.string() }) });

const dirIn = (home: string): string => join(home, '.codex');

export const headless: Headless = {
  program: 'codex',
  permits:
    "edit files in the copy, and run any command in Codex's workspace-write sandbox, which can read your other files. Hooks run without Codex's review",
  account: (model) => ({
    provider: 'openai',
    model,
    keys: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
    keyAdvice: 'Export an API key as CODEX_API_KEY. A ChatGPT login cannot be used without copying it.',
  }),
  folders: (home) => ({ CODEX_HOME: dirIn(home) }),
  files: ({ home, baseUrl }) => ({
    [join(dirIn(home), 'config.toml')]: stringify({
      openai_base_url: baseUrl,
      approval_policy: 'never',
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      features: { plugins: false, apps: false },
    }),
  }),
  launch: ({ model }, key) => ({
    // Nobody is there to trust the hooks that were just installed.
    args: ['exec', '--json', `--model=${model}`, '--sandbox=workspace-write', '--dangerously-bypass-hook-trust', '-'],
    env: { CODEX_API_KEY: key },
  }),
  ending(output) {
    const failure = lastEvent(output, FailureSchema);
    return failure && { is: 'error', message: failure.error.message };
  },
};
