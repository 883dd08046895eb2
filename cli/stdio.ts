// Node's streams take a tenth of a command hook's time to load, so it reads and writes its descriptors directly.
import { fstatSync, readSync, writeSync } from 'node:fs';
import { codeOf } from '../core/errors.ts';
import { pause } from '../core/system/pause.ts';

/** How long a host may take to send the payload. One that leaves stdin open must not hang its agent. */
export const INPUT_DEADLINE_MS = 1500;

interface PipeBinding {
  Pipe: new (type: number) => { open(fd: number): number };
}

/** A blocking read could not be given up. The pinned Node has no public way to unblock a descriptor. */
function unblockInput(): boolean {
  if (process.platform === 'win32') return false;
  const stat = fstatSync(0);
  if (!stat.isFIFO() && !stat.isSocket()) return stat.isFile();
  const { Pipe } = (process as unknown as { binding(name: string): PipeBinding }).binding('pipe_wrap');
  return new Pipe(0).open(0) === 0;
}

/** What arrives on stdin before it ends, or before the deadline if it stays open. */
export async function readInput(deadlineMs: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  if (!unblockInput()) {
    await new Promise((resolve) => {
      setTimeout(resolve, deadlineMs);
      process.stdin.on('data', (chunk: Buffer) => chunks.push(chunk));
      process.stdin.on('end', resolve).on('error', resolve);
    });
    return Buffer.concat(chunks);
  }
  const buffer = Buffer.allocUnsafe(1 << 16);
  for (const deadline = Date.now() + deadlineMs; Date.now() < deadline; ) {
    try {
      const length = readSync(0, buffer);
      if (length === 0) break;
      chunks.push(Buffer.from(buffer.subarray(0, length)));
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      pause(1);
    }
  }
  return Buffer.concat(chunks);
}

export function writeOutput(text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(1, bytes, written);
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      pause(1);
    }
  }
}
