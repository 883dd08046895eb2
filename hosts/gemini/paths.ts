import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Env } from '../../core/system/home.ts';

export type GeminiPaths = {
  /** Hooks and MCP servers. */
  settings: string;
  /** The user's folder, at either scope: Gemini CLI reads no policies from a project. */
  userDir: string;
};

export function configDir(env: Env): string {
  return join(resolve(env.GEMINI_CLI_HOME || homedir()), '.gemini');
}

export function settingsIn(dir: string): string {
  return join(dir, 'settings.json');
}

export function locate(env: Env, project?: string): GeminiPaths {
  return { settings: settingsIn(project ? join(project, '.gemini') : configDir(env)), userDir: configDir(env) };
}

export function systemDir(): string {
  if (process.platform === 'darwin') return '/Library/Application Support/GeminiCli';
  return process.platform === 'win32' ? 'C:\\ProgramData\\gemini-cli' : '/etc/gemini-cli';
}

/** The administrator's settings: those that override the user's, and the defaults beneath them. */
export function systemSettings(): { over: string; under: string } {
  const over = process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || settingsIn(systemDir());
  return { over, under: process.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(over), 'system-defaults.json') };
}

export function trustedFoldersFile(userDir: string): string {
  return process.env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(userDir, 'trustedFolders.json');
}
