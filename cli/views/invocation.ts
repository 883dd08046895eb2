import { realpathSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import type { Env, Home } from '../../core/installation/home.ts';
import { isSingleFile } from '../../core/runtime/assets.ts';
import { which } from '../../core/runtime/which.ts';

export function quoted(word: string): string {
  if (/^[\w@%+=:,./\\-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** How this user starts toolkit, so that the commands we suggest work as they are printed. */
export function invocation(env: Env): string {
  const program = isSingleFile ? process.execPath : (process.argv[1] ?? 'toolkit');
  if (!isSingleFile && env.npm_lifecycle_event === 'start' && env.npm_package_json) {
    const checkout = dirname(env.npm_package_json);
    return (process.cwd() + sep).startsWith(checkout + sep)
      ? 'npm start --'
      : `npm --prefix ${quoted(checkout)} start --`;
  }
  const onPath = which('toolkit', env);
  return onPath && realpathSync(onPath) === realpathSync(program) ? 'toolkit' : quoted(program);
}

/** We edit no shell profile, so we say what to put in one. */
export function pathAdvice(home: Home, env: Env): string[] {
  if (which('toolkit', env)) return [];
  const dir = home.folder('bin');
  if (process.platform === 'win32')
    return ['To run "toolkit" from anywhere, add this folder to your PATH:', `  ${dir}`];
  const line = env.SHELL?.endsWith('fish') ? `fish_add_path ${quoted(dir)}` : `export PATH=${quoted(dir)}:"$PATH"`;
  return ['To run "toolkit" from anywhere, add this line to your shell profile:', `  ${line}`];
}
