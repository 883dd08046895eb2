import type { Installer } from '../../core/session/install-steps.ts';
import { Home } from '../../core/system/home.ts';
import { runDaemon } from '../../packs/proxy/index.ts';
import { packLoaders } from '../../packs/registry.ts';

export async function serveProxy(supervised: boolean): Promise<void> {
  const installer = async (): Promise<Installer> => {
    const { createContext } = await import('../context.ts');
    const { installerFor } = await import('../../engines/install/apply/packs.ts');
    return installerFor(createContext());
  };
  process.exit(await runDaemon({ home: Home.locate(), loaders: packLoaders, supervised, installer }));
}
