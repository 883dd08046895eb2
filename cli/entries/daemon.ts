import { Home } from '../../core/system/home.ts';
import { runDaemon } from '../../packs/proxy/index.ts';
import { packLoaders } from '../../packs/registry.ts';

export async function serveProxy(supervised: boolean): Promise<void> {
  process.exit(await runDaemon(Home.locate(), packLoaders, supervised));
}
