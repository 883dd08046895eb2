import { delimiter, resolve } from 'node:path';
import { whichCommandSync } from 'which-command';
import type { Env } from './home.ts';

/** Each folder is asked by itself: a plain search on Windows tries the current one first, which may be a cloned repository. */
export function which(program: string, env: Env): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((dir) => whichCommandSync(resolve(dir, program), { pathExt: '.exe;.cmd;.bat' })).find(Boolean);
}
