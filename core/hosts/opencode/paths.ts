import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Env } from '../../installation/home.ts';

export type OpenCodePaths = {
  /** MCP servers, and all other settings. */
  config: string;
  plugin: string;
};

export function configDir(env: Env): string {
  return env.OPENCODE_CONFIG_DIR
    ? resolve(env.OPENCODE_CONFIG_DIR)
    : join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
}

/** Strongest first. */
export function configFilesIn(dir: string): string[] {
  return ['opencode.jsonc', 'opencode.json'].map((name) => join(dir, name));
}

export function locate(env: Env, project?: string): OpenCodePaths {
  const dir = project ? join(project, '.opencode') : configDir(env);
  const config = configFilesIn(dir).find(existsSync) ?? join(dir, 'opencode.json');
  return { config, plugin: join(dir, 'plugins', 'toolkit.js') };
}
