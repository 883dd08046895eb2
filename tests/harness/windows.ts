// The Windows build of Node: native on Windows, and under wine elsewhere.
import { readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { officialNode } from '../../build/official-node.ts';
import { which } from '../../core/system/which.ts';
import { createWinePrefix } from '../../verify/session/runner.ts';

const isNative = process.platform === 'win32';

export const noWindows = () => !isNative && !which('wine', process.env) && 'needs Windows or wine';

/** The first call downloads it, so `tests/run.ts` makes that one before the network is taken away. */
export const windowsNode = () => officialNode('win-x64');

/** Runs a script in the sandbox's project, and returns all that it printed. */
export async function runOnWindows(sandbox, script) {
  const node = await windowsNode();
  if (isNative) return (await sandbox.run(node, ['--no-warnings', script])).all;
  const env = { ...(await createWinePrefix('wine', sandbox.root, sandbox.home)), PATH: process.env.PATH };
  // wine cannot use a Unix pipe.
  const log = join(sandbox.root, 'output');
  const output = await open(log, 'w');
  await sandbox.run('wine', [node, '--no-warnings', script], { env, stdout: output.fd, stderr: output.fd, all: false });
  await output.close();
  // Its server writes to the prefix as it ends.
  await sandbox.run('wineserver', ['--wait'], { env });
  return readFileSync(log, 'utf8');
}
