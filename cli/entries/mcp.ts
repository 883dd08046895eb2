import { existsSync } from 'node:fs';
import { PackSession } from '../../core/session/session.ts';
import { WORKSPACE_VARIABLE } from '../../core/session/tool.ts';
import { withHome } from '../../core/system/files/paths.ts';
import { Home } from '../../core/system/home.ts';
import { projectRoot } from '../../core/system/project.ts';
import { serveStdio } from '../../engines/serve/stdio.ts';
import { packLoaders } from '../../packs/registry.ts';

export function runServer(): Promise<void> {
  const workspace = withHome(process.env[WORKSPACE_VARIABLE] ?? '');
  const dir = workspace && existsSync(workspace) ? workspace : process.cwd();
  return serveStdio(new PackSession(Home.locate(), projectRoot(dir), packLoaders));
}
