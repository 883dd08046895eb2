import { Home } from '../../core/installation/home.ts';
import { serveStdio } from '../../core/mcp/serve.ts';
import { PackSession } from '../../core/packs/session.ts';
import { projectRoot } from '../../core/project.ts';
import { packLoaders } from '../../packs/registry.ts';

export function runServer(): Promise<void> {
  return serveStdio(new PackSession(Home.locate(), projectRoot(process.cwd()), packLoaders));
}
