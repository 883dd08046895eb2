import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../../build/project.ts';
import { Home } from '../../core/system/home.ts';
import { HOST_DEFAULT } from '../../engines/replay/pricing.ts';
import { replay } from '../../engines/replay/replay.ts';
import { packLoaders } from '../../packs/registry.ts';
import { scopeIn } from '../../tests/measure/scope.ts';

/** What `replay` says of these packs alone. `reader` stands in for Claude Code's. */
export async function replayed(files, names, { model = HOST_DEFAULT, reader } = {}) {
  const packs = await Promise.all(
    names.map(async (name) => ({
      manifest: JSON.parse(readFileSync(join(ROOT, 'packs', name, 'plugin.json'), 'utf8')),
      code: await packLoaders[name](),
    })),
  );
  const root = dirname(files[0]);
  const scope = await scopeIn({ root, home: new Home(join(root, '.toolkit')) }, { path: files });
  if (reader) scope.sources.readers.set('claude', reader);
  return replay(scope, packs, model);
}
