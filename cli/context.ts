import { Config } from '../core/config/config.ts';
import { Home } from '../core/system/home.ts';
import { projectRoot } from '../core/system/project.ts';
import type { Context } from '../engines/context.ts';
import { invocation } from './views/invocation.ts';
import { terminalProgress } from './views/progress.ts';
import { paint, printable } from './views/text.ts';

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** What this process runs in. Settings are read once, when they are first asked for. */
export function createContext(): Context {
  const { env } = process;
  const home = Home.locate(env);
  const project = projectRoot(process.cwd());
  let config: Config | undefined;
  return {
    home,
    project,
    env,
    config: () => {
      config ??= Config.load(home, project, env);
      return config;
    },
    progress: terminalProgress(),
    warn: (message) => console.error(`${paint('yellow', 'Warning:', process.stderr)} ${printable(message)}`),
    command: (args, asks) => `${invocation(env)} ${args}${asks && !isInteractive() ? ' --yes' : ''}`,
  };
}
