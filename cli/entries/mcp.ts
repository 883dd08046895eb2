import { existsSync } from 'node:fs';
import { withHome } from '../../core/files/paths.ts';
import { Home } from '../../core/installation/home.ts';
import { serveStdio } from '../../core/mcp/serve.ts';
import { WORKSPACE_VARIABLE } from '../../core/mcp/tool.ts';
import { PackSession } from '../../core/packs/session.ts';
import { projectRoot } from '../../core/project.ts';
import { packLoaders } from '../../packs/registry.ts';

export function runServer(): Promise<void> {
  const workspace = withHome(process.env[WORKSPACE_VARIABLE] ?? '');
  const dir = workspace && existsSync(workspace) ? workspace : process.cwd();
  return serveStdio(new PackSession(Home.locate(), projectRoot(dir), packLoaders));
}
