import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../errors.ts';
import { listIfPresent } from '../files/read.ts';
import type { Home } from './home.ts';

/** Notes this long-lived process in the data dir, so that a removal can wait for it to end. */
export function announcePresence(home: Home): void {
  try {
    const file = join(home.ensure('run'), `${process.pid}.pid`);
    writeFileSync(file, '', { mode: 0o600 });
    process.once('exit', () => rmSync(file, { force: true }));
  } catch {
    // A read-only data dir must not stop the process from serving.
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM';
  }
}

/** The announced processes that still run. Notes left by killed ones are cleared. */
export function presentProcesses(home: Home): number[] {
  return listIfPresent(home.folder('run'))
    .filter((name) => /^\d+\.pid$/.test(name))
    .map((name) => Number.parseInt(name, 10))
    .filter((pid) => {
      if (isAlive(pid)) return true;
      rmSync(home.folder('run', `${pid}.pid`), { force: true });
      return false;
    });
}
