// A status line has no `args`, as a hook has: the host hands it to sh, and on Windows to Git Bash or else PowerShell.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../core/system/home.ts';
import { which } from '../../core/system/which.ts';
import { type Command, throughShell } from '../common/command-line.ts';

function gitBash(env: Env): string | undefined {
  if (process.platform !== 'win32') return undefined;
  const git = which('git', env);
  const places = [env.CLAUDE_CODE_GIT_BASH_PATH, git && join(git, '..', '..', 'bin', 'bash.exe')];
  return places.find((path) => path && existsSync(path));
}

export function usesPowerShell(env: Env): boolean {
  return process.platform === 'win32' && !gitBash(env);
}

export function shellFor(line: string, env: Env): Command {
  const bash = gitBash(env);
  return bash ? { command: bash, args: ['-c', line] } : throughShell(line);
}
