import { readFileSync } from 'node:fs';
import { listIfPresent } from '../../../core/system/files/read.ts';
import type { Workspace } from './workspace.ts';

/**
 * Ends what the agent detached from itself, such as a server. It would keep the login in its environment, and its
 * port from the next run. Such a process is known by the run's data dir in that environment, which Linux shows.
 */
export function endLeftovers({ dataDir }: Workspace): void {
  if (process.platform !== 'linux') return;
  for (const pid of listIfPresent('/proc')
    .map(Number)
    .filter((id) => id > 0 && id !== process.pid)) {
    try {
      const variables = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
      if (variables.includes(`TOOLKIT_HOME=${dataDir.root}`)) process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended, or is another user's.
    }
  }
}
