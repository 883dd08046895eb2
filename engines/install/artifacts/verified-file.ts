import { createHash, type Hash } from 'node:crypto';
import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { ToolkitError } from '../../../core/errors.ts';
import type { Digest } from '../../../core/system/files/digest.ts';

export function refusal(problem: string): ToolkitError {
  return new ToolkitError(`${problem}.`, {
    next: 'The release is damaged or was tampered with. It was not installed. Get it again from its publisher.',
  });
}

/** A file that is hashed as it is written, and that refuses the first byte beyond its declared size. */
export class VerifiedFile {
  private readonly name: string;
  private readonly expected: Digest;
  private readonly hash: Hash = createHash('sha256');
  private fd: number | undefined;
  size = 0;

  constructor(path: string, name: string, expected: Digest & { executable?: boolean }) {
    this.name = name;
    this.expected = expected;
    this.fd = openSync(path, 'w', expected.executable ? 0o700 : 0o600);
  }

  write(chunk: Uint8Array): void {
    this.size += chunk.length;
    if (this.size > this.expected.size) {
      throw refusal(`${this.name} is larger than its declared size of ${this.expected.size} bytes`);
    }
    this.hash.update(chunk);
    writeFileSync(this.fd as number, chunk);
  }

  finish(): void {
    const { name, size, expected } = this;
    if (size !== expected.size) throw refusal(`${name} has a size of ${size} bytes, not the declared ${expected.size}`);
    const sha256 = this.hash.digest('hex');
    if (sha256 !== expected.sha256)
      throw refusal(`${name} has the SHA-256 digest ${sha256}, not the declared ${expected.sha256}`);
    fsyncSync(this.fd as number);
    this[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }
}
