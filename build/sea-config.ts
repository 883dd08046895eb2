import { join } from 'node:path';
import { SQLITE_ASSET } from '../core/runtime/assets.ts';
import type { Target } from '../core/runtime/targets.ts';
import { filesBelow } from './files.ts';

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
