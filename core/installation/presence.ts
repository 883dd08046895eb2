import { rmSync, writeFileSync } from 'node:fs';
import { codeOf } from '../errors.ts';
import { listIfPresent, readIfPresent } from '../system/files/read.ts';
import type { Home } from '../system/home.ts';

function presenceFile(home: Home, pid: number): string {
  return home.folder('run', `${pid}.pid`);
}

/** Notes this long-lived process in the data dir, so that a removal can wait for it to end. `role` says what it does. */
export function announcePresence(home: Home, role = ''): void {
  try {
    home.ensure('run');
    const file = presenceFile(home, process.pid);
    process.once('exit', () => rmSync(file, { force: true }));
    writeFileSync(file, role, { mode: 0o600 });
    // Hosts often kill their servers, and each would leave its note.
    presentProcesses(home);
  } catch {
    // A read-only data dir must not stop the process from serving.
  }
}

export function isPresent(home: Home, role: string): boolean {
  return presentProcesses(home).some((pid) => readIfPresent(presenceFile(home, pid))?.toString() === role);
}

export function isAlive(pid: number): boolean {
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
      rmSync(presenceFile(home, pid), { force: true });
      return false;
    });
}
