import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Env } from '../../core/system/home.ts';

export type CursorPaths = {
  servers: string;
  hooks: string;
  /** The rules of its command-line agent, and the editor's allowlists. Both are the user's, at either scope. */
  cliRules: string;
  editorRules: string;
};

export function configDir(): string {
  return join(homedir(), '.cursor');
}

function cliDir({ CURSOR_CONFIG_DIR: named, XDG_CONFIG_HOME: base }: Env): string {
  const followsXdg = base && process.platform !== 'darwin' && process.platform !== 'win32';
  return resolve(named || (followsXdg ? join(base, 'cursor') : configDir()));
}

export function locate(env: Env, project?: string): CursorPaths {
  const dir = project ? join(project, '.cursor') : configDir();
  return {
    servers: join(dir, 'mcp.json'),
    hooks: join(dir, 'hooks.json'),
    cliRules: join(cliDir(env), 'cli-config.json'),
    editorRules: join(configDir(), 'permissions.json'),
  };
}
