import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { anthropic } from '../../harness/model/anthropic.ts';
import { processesUnder } from '../../harness/processes.ts';
import { realHost } from '../../harness/real-host.ts';
import { claudeLaunch } from './launch.ts';

export const claude = realHost({
  name: 'claude',
  wire: anthropic,
  launch: (modules, modelUrl, _sandbox, prompt) => ({
    ...claudeLaunch(modules, modelUrl),
    args: ['-p', prompt, '--output-format', 'stream-json', '--verbose'],
  }),
});

export const bash = (command) => ({ tool: 'Bash', input: { command } });

/** The host does not wait for our server, so on a busy machine a first result may pass whole. */
export const onceConnected = (box, step) => async () => {
  await vi.waitUntil(
    () => processesUnder(box.dataDir).some((pid) => existsSync(join(box.dataDir, 'run', `${pid}.pid`))),
    30_000,
  );
  await new Promise((resolve) => setTimeout(resolve, 300));
  return step;
};

export const delegate = (type, prompt = 'run') => ({
  tool: 'Agent',
  input: { description: 'run', prompt, subagent_type: type, run_in_background: false },
});
