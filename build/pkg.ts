// The one call into pkg's internals, since its command line cannot give assets to a simple SEA.
// It is a process of its own because pkg changes directory, and finds its cache through HOME.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Target } from '../core/system/targets.ts';
import { NODE_VERSION } from './project.ts';
import { runScript } from './script.ts';
import { seaConfigFor } from './sea.ts';

type SimpleSea = (entry: string, options: Record<string, unknown>) => Promise<void>;

await runScript(async () => {
  const [dist, target, output] = process.argv.slice(2) as [string, Target, string];
  const { default: sea } = createRequire(import.meta.url)('@yao-pkg/pkg/lib-es5/sea.js') as { default: SimpleSea };
  const [os, arch] = target.split('-');
  const targets = [{ nodeRange: `node${NODE_VERSION}`, platform: os === 'darwin' ? 'macos' : os, arch, output }];
  // The entry's path ends up in the binary, so it has to be relative: to a temporary folder that pkg makes in `dist`.
  for (const name of ['TMPDIR', 'TEMP']) process.env[name] = dist;
  const seaConfig = { ...seaConfigFor(dist, target), main: '../entry.cjs' };
  // pkg only warns when signing fails, so we sign afterwards.
  await sea(join(dist, 'entry.cjs'), { targets, signature: false, seaConfig });
});
