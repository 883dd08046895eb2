// The steps that make a single-file binary for this machine without pkg.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { SQLITE_ASSET } from '../core/system/assets.ts';
import { runningTarget, type Target } from '../core/system/targets.ts';
import { filesBelow } from './files.ts';

const IS_MAC = process.platform === 'darwin';

/** What goes into a single-file binary, whichever tool joins it to Node. */
export function seaConfigFor(dist: string, target: Target): Record<string, unknown> {
  const assets = Object.fromEntries(filesBelow(join(dist, 'app')).map((name) => [name, join(dist, 'app', name)]));
  return {
    assets: { ...assets, [SQLITE_ASSET]: join(dist, 'native', `${target}.node`) },
    disableExperimentalSEAWarning: true,
    // NODE_OPTIONS is meant for the user's own programs, and could break ours or load code into it.
    execArgvExtension: 'none',
  };
}

/** Its work files go beside `output`. */
export function generateBlob(dist: string, output: string): Buffer {
  const [config, blob] = [`${output}.json`, `${output}.blob`];
  try {
    writeFileSync(config, JSON.stringify({ main: 'entry.cjs', output: blob, ...seaConfigFor(dist, runningTarget()) }));
    execaSync(process.execPath, ['--experimental-sea-config', config], { cwd: dist });
    return readFileSync(blob);
  } finally {
    for (const file of [config, blob]) rmSync(file, { force: true });
  }
}

export async function injectBlob(node: string, blob: Buffer): Promise<void> {
  const { default: postject } = await import('postject');
  if (IS_MAC) execaSync('/usr/bin/codesign', ['--remove-signature', node]);
  await postject.inject(node, 'NODE_SEA_BLOB', blob, {
    sentinelFuse: 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2',
    machoSegmentName: IS_MAC ? 'NODE_SEA' : undefined,
  });
}

/** macOS kills a binary whose signature does not match. Other systems need none. */
export function signAdHoc(binary: string): void {
  if (IS_MAC) execaSync('/usr/bin/codesign', ['--sign', '-', binary]);
}
