import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../../build/project.ts';
import { Home } from '../../core/system/home.ts';
import { HOST_DEFAULT } from '../../engines/replay/pricing.ts';
import { replay } from '../../engines/replay/replay.ts';
import { packLoaders } from '../../packs/registry.ts';
import { scopeIn } from '../../tests/measure/scope.ts';

/** The net share that `replay` gives these packs together. The command would also count the packs that are left out. */
export async function replayedShare(files, names, model = HOST_DEFAULT) {
  const packs = await Promise.all(
    names.map(async (name) => ({
      manifest: JSON.parse(readFileSync(join(ROOT, 'packs', name, 'plugin.json'), 'utf8')),
      code: await packLoaders[name](),
    })),
  );
  const root = dirname(files[0]);
  const scope = await scopeIn({ root, home: new Home(join(root, '.toolkit')) }, { path: files });
  return (await replay(scope, packs, model)).saved.net.costShare;
}
