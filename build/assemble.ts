// Shipped in the npm package, where pkg is not: joins the bundle and the pinned Node into the binary named in argv.
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { execaSync } from 'execa';
import { inject } from 'postject';
import { messageOf } from '../core/errors.ts';
import { digestOfFile } from '../core/files/digest.ts';
import { runningTarget } from '../core/runtime/targets.ts';
import nodeDigests from './node-digests.json' with { type: 'json' };
import { seaConfigFor } from './sea-config.ts';

async function assemble(output: string): Promise<void> {
  const target = runningTarget();
  copyFileSync(process.execPath, output);
  const { sha256 } = await digestOfFile(output);
  if (sha256 !== nodeDigests[target])
    throw new Error(`${process.execPath} is not the pinned Node: its digest is ${sha256}.`);

  const [config, blob] = [`${output}.json`, `${output}.blob`];
  writeFileSync(config, JSON.stringify({ main: 'entry.cjs', output: blob, ...seaConfigFor(__dirname, target) }));
  execaSync(process.execPath, ['--experimental-sea-config', config], { cwd: __dirname });
  const isMac = process.platform === 'darwin';
  if (isMac) execaSync('/usr/bin/codesign', ['--remove-signature', output]);
  await inject(output, 'NODE_SEA_BLOB', readFileSync(blob), {
    sentinelFuse: 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2',
    machoSegmentName: isMac ? 'NODE_SEA' : undefined,
  });
  if (isMac) execaSync('/usr/bin/codesign', ['--sign', '-', output]);
  for (const file of [config, blob]) rmSync(file);
}

assemble(process.argv[2] ?? '').catch((error: unknown) => {
  console.log(messageOf(error));
  process.exitCode = 1;
});
