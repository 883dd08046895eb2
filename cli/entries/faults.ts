import { fstatSync, writeFileSync } from 'node:fs';
import { codeOf, explanationOf } from '../../core/errors.ts';

/** Node's own report of an uncaught error quotes the line of source, which in the bundle is a whole chunk. */
export function reportFaults(): void {
  process.on('uncaughtException', (error) => {
    // The daemon has a listener of its own, and goes on.
    if (process.listenerCount('uncaughtException') === 1) fail(explanationOf(error), error);
  });
}

/** Output that cannot be written ends the command with exit 1. Call it before oclif, which listens too, is loaded. */
export function guardOutput(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      // A reader such as `head` may stop early.
      if (codeOf(error) !== 'EPIPE') fail(`The output could not be written: ${explanationOf(error)}`, error);
      else if (stream === process.stdout) process.exit();
    });
  }
  if (!isFile(1)) return;
  // Node ignores a write to a file that ends short, as the one that fills the disk does.
  process.stdout._write = (chunk: Buffer, _encoding, done) => {
    try {
      writeFileSync(1, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

function isFile(descriptor: number): boolean {
  try {
    return fstatSync(descriptor).isFile();
  } catch {
    // Not every Windows handle can be examined.
    return false;
  }
}

function fail(message: string, error: Error): void {
  try {
    writeFileSync(2, `Error: ${message}\n${process.env.TOOLKIT_DEBUG ? `${error.stack}\n` : ''}`);
  } finally {
    process.exit(1);
  }
}
