// Shipped in the npm package, where pkg is not: joins the bundle and the pinned Node into the binary named in argv.
import { copyFileSync } from 'node:fs';
import { messageOf } from '../core/errors.ts';
import { digestOfFile } from '../core/system/files/digest.ts';
import { runningTarget } from '../core/system/targets.ts';
import nodeDigests from './node-digests.json' with { type: 'json' };
import { generateBlob, injectBlob, signAdHoc } from './sea.ts';

async function assemble(output: string): Promise<void> {
  const target = runningTarget();
  copyFileSync(process.execPath, output);
  const { sha256 } = await digestOfFile(output);
  if (sha256 !== nodeDigests[target])
    throw new Error(`${process.execPath} is not the pinned Node: its digest is ${sha256}.`);

  await injectBlob(output, generateBlob(__dirname, output));
  signAdHoc(output);
}

assemble(process.argv[2] ?? '').catch((error: unknown) => {
  console.log(messageOf(error));
  process.exitCode = 1;
});
