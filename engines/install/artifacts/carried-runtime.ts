import { chmodSync, constants, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ToolkitError } from '../../../core/errors.ts';
import type { Entries } from '../../../core/installation/manifest.ts';
import type { Runtime } from '../../../core/installation/state.ts';
import { distDir, isSingleFile } from '../../../core/system/assets.ts';
import { digestOf, digestOfFile } from '../../../core/system/files/digest.ts';
import { readStamp } from '../../../core/system/stamp.ts';
import { executableName, runningTarget } from '../../../core/system/targets.ts';

/** This very program as a runtime. Its digest is known only once it has been written out. */
export function carriedRuntime(): Runtime {
  const { version, build } = readStamp();
  const target = runningTarget();
  return { version, build, target, stored: { id: digestOf(`${build} ${target}`).sha256, entries: {} } };
}

/** A binary copies itself. A checkout or npm install joins its bundle and the pinned Node into one. */
export async function writeCarriedRuntime(dir: string): Promise<Entries> {
  const name = executableName('toolkit');
  const path = join(dir, name);
  if (isSingleFile) {
    copyFileSync(process.execPath, path, constants.COPYFILE_FICLONE);
  } else {
    const result = await execa(process.execPath, [join(distDir(), 'assemble.cjs'), path], { reject: false });
    if (result.failed) {
      throw new ToolkitError(`The binary could not be put together: ${result.stdout || result.shortMessage}`, {
        next: 'Check that the disk has 500 MB free, and install the npm package again if it has.',
      });
    }
  }
  chmodSync(path, 0o700);
  return { [name]: { ...(await digestOfFile(path)), executable: true } };
}
