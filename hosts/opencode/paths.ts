import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Env } from '../../core/system/home.ts';

export type OpenCodePaths = {
  /** MCP servers, and all other settings. */
  config: string;
  plugin: string;
};

function globalDir(env: Env): string {
  return join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
}

export function configDir(env: Env): string {
  return env.OPENCODE_CONFIG_DIR ? resolve(env.OPENCODE_CONFIG_DIR) : globalDir(env);
}

function managedDir(env: Env): string {
  if (process.platform === 'darwin') return '/Library/Application Support/opencode';
  return process.platform === 'win32' ? join(env.ProgramData || 'C:\\ProgramData', 'opencode') : '/etc/opencode';
}

/** Strongest first. */
export function configFilesIn(dir: string): string[] {
  return ['opencode.jsonc', 'opencode.json'].map((name) => join(dir, name));
}

/** All that OpenCode merges, strongest first. `wired` is the file that we edit, which this shell may not name. */
export function configLayers(env: Env, project?: string, wired?: string): string[] {
  const named = (path: string | undefined): string[] => (path ? [resolve(path)] : []);
  const inProject = project ? [join(project, '.opencode'), project] : [];
  const files = [
    ...[...named(env.OPENCODE_CONFIG_DIR), join(homedir(), '.opencode'), ...inProject].flatMap(configFilesIn),
    ...named(env.OPENCODE_CONFIG),
    ...configFilesIn(globalDir(env)),
    join(globalDir(env), 'config.json'),
  ];
  const unnamed = wired && !files.includes(wired) ? configFilesIn(dirname(wired)) : [];
  return [...new Set([...configFilesIn(managedDir(env)), ...unnamed, ...files])];
}

export function locate(env: Env, project?: string): OpenCodePaths {
  const dir = project ? join(project, '.opencode') : configDir(env);
  const config = configFilesIn(dir).find(existsSync) ?? join(dir, 'opencode.json');
  return { config, plugin: join(dir, 'plugins', 'toolkit.js') };
}
