import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { execaSync } from 'execa';
import type { Home } from '../../core/installation/home.ts';

export interface Pipe {
  reader: Socket;
  /** The descriptor for the program. Close it once the program has started. */
  writer: number;
}

/**
 * A pipe as a shell makes it, or `undefined` where there is no `mkfifo`. Node's own are sockets, on which
 * `> /dev/stderr` fails, and it cannot give one to both streams, which is what keeps their order.
 */
export function openPipe(home: Home): Pipe | undefined {
  if (process.platform === 'win32') return undefined;
  let path: string | undefined;
  try {
    path = join(home.ensure('run'), `pipe-${process.pid}`);
    execaSync('mkfifo', ['-m', '600', path], { env: { PATH: '/usr/bin:/bin' }, stdio: 'ignore' });
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, constants.O_WRONLY);
    return { reader: new Socket({ fd, readable: true, writable: false }), writer };
  } catch {
    return undefined;
  } finally {
    if (path) rmSync(path, { force: true });
  }
}

export function closeWriter(pipe: Pipe | undefined): void {
  if (pipe) closeSync(pipe.writer);
}
