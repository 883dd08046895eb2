import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Env } from '../../installation/home.ts';

export type ClaudePaths = {
  /** Hooks and permission rules. */
  settings: string;
  /** MCP servers, among much else that the host writes by itself. */
  state: string;
};

export function configDir(env: Env): string {
  return env.CLAUDE_CONFIG_DIR ? resolve(env.CLAUDE_CONFIG_DIR) : join(homedir(), '.claude');
}

export function locate(env: Env): ClaudePaths {
  const dir = configDir(env);
  const legacy = join(dir, '.config.json');
  const state = existsSync(legacy) ? legacy : join(env.CLAUDE_CONFIG_DIR ? dir : homedir(), '.claude.json');
  return { settings: join(dir, 'settings.json'), state };
}

export function managedSettingsFile(): string {
  if (process.platform === 'darwin') return '/Library/Application Support/ClaudeCode/managed-settings.json';
  if (process.platform === 'win32') return 'C:\\Program Files\\ClaudeCode\\managed-settings.json';
  return '/etc/claude-code/managed-settings.json';
}
