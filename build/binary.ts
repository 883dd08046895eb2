import { chmodSync, constants, copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { ToolkitError } from '../core/errors.ts';
import type { Target } from '../core/system/targets.ts';
import { writeInto } from './files.ts';
import { findSigner, signForMacOS } from './macos/sign.ts';
import { officialNode } from './official-node.ts';
import { NODE_VERSION } from './project.ts';

/** Lays Node out as pkg leaves it after a download, so that pkg downloads nothing. */
function seedPkgCache(home: string, target: Target, node: string): void {
  const cache = join(home, '.pkg-cache', 'sea');
  const name = `node-v${NODE_VERSION}-${target}`;
  const [binary, archive] =
    target === 'win-x64' ? [`${name}.exe`, `${name}.zip`] : [`${name}/bin/node`, `${name}.tar.gz`];
  mkdirSync(dirname(join(cache, binary)), { recursive: true });
  copyFileSync(node, join(cache, binary), constants.COPYFILE_FICLONE);
  chmodSync(join(cache, binary), 0o755);
  for (const marker of [`${binary}.ok`, archive, `${archive}.ok`]) writeInto(cache, marker, '');
}

/** Joins the bundle in `dist` to the target's Node. */
export async function buildBinary(dist: string, target: Target, output: string): Promise<void> {
  const signer = target.startsWith('darwin') ? findSigner() : undefined;
  const home = `${output}.home`;
  try {
    seedPkgCache(home, target, await officialNode(target));
    const args = [join(import.meta.dirname, 'pkg.ts'), dist, target, output];
    const env = { HOME: home, USERPROFILE: home };
    const result = await execa(process.execPath, args, { env, stdin: 'ignore', reject: false });
    if (result.failed) throw new ToolkitError(`pkg failed: ${result.stderr.trim().slice(-500) || result.shortMessage}`);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
  if (signer) await signForMacOS(signer, output);
}
