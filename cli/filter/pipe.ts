import { spawn } from 'node:child_process';
import { constants, fstatSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { execaSync } from 'execa';
import type { Home } from '../../core/system/home.ts';

export interface Pipe {
  reader: Socket;
  /** The descriptor for the program. Close it once the program has started. */
  writer: number;
  /** A second reading end, which only `handOver` uses. */
  spare: number;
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
    const spare = openSync(path, constants.O_RDONLY);
    return { reader: new Socket({ fd, readable: true, writable: false }), writer, spare };
  } catch {
    return undefined;
  } finally {
    if (path) rmSync(path, { force: true });
  }
}

/**
 * A job that the program left in the background would die at its next write to a pipe that nobody reads, so `cat` takes
 * over. It passes that output on, except to another pipe, whose reader would then wait for the job to end.
 */
export function handOver({ spare }: Pipe, target: number): void {
  const stats = fstatSync(target);
  const output = stats.isFIFO() || stats.isSocket() ? 'ignore' : target;
  const cat = spawn('cat', [], {
    env: { PATH: '/usr/bin:/bin' },
    stdio: [spare, output, 'ignore'],
    detached: true,
    cwd: '/',
  });
  cat.on('error', () => {}).unref();
}
