import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Target } from '../core/runtime/targets.ts';
import { NODE_VERSION } from './project.ts';
import { seaConfigFor } from './sea.ts';

type SimpleSea = (entry: string, options: Record<string, unknown>) => Promise<void>;

/** pkg's command line has no way to give assets to a simple SEA, so this is the one call into its internals. */
export async function buildBinary(dist: string, target: Target, nodePath: string, output: string): Promise<void> {
  const { default: sea } = createRequire(import.meta.url)('@yao-pkg/pkg/lib-es5/sea.js') as { default: SimpleSea };
  const [os, arch] = target.split('-');
  const targets = [{ nodeRange: `node${NODE_VERSION}`, platform: os === 'darwin' ? 'macos' : os, arch, output }];
  await sea(join(dist, 'entry.cjs'), { targets, nodePath, signature: true, seaConfig: seaConfigFor(dist, target) });
}
