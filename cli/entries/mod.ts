import { PackSession } from '../../core/session/session.ts';
import { Home } from '../../core/system/home.ts';
import { projectRoot } from '../../core/system/project.ts';
import { serveMod } from '../../engines/serve/mod.ts';
import { packLoaders } from '../../packs/registry.ts';

export function runMod(host: string): Promise<void> {
  const session = new PackSession(Home.locate(), projectRoot(process.cwd()), packLoaders);
  process.once('exit', () => session.close());
  return serveMod(host, session);
}
