import { createHash } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findSigner, SigningError, signForMacOS } from '../../build/macos/sign.ts';
import { faultInSignature } from '../../build/macos/signature.ts';
import { Sandbox } from '../harness/sandbox.ts';

/** A Mach-O file of one and a half pages, with one load command, which points to its signature. */
function signedMachO() {
  const code = Buffer.alloc(6144, 7);
  const header = [0xfeedfacf, 0, 0, 0, 1, 16, 0, 0, 0x1d, 16, code.length];
  for (const [at, word] of header.entries()) code.writeUInt32LE(word, 4 * at);
  const signature = Buffer.alloc(60);
  const words = [0xfade0cc0, 0, 1, 0, 20, 0xfade0c02, 0, 0, 0, 40, 0, 0, 2, code.length, 0x2002000c];
  for (const [at, word] of words.entries()) signature.writeUInt32BE(word, 4 * at);
  const pages = [code.subarray(0, 4096), code.subarray(4096)];
  return Buffer.concat([code, signature, ...pages.map((page) => createHash('sha256').update(page).digest())]);
}

test('a signature has to match every page', () => {
  const file = signedMachO();
  expect(faultInSignature(file)).toBeUndefined();
  expect(faultInSignature(file.subarray(0, 6150))).toContain('damaged');
  file[5000] ^= 1;
  expect(faultInSignature(file)).toContain('page at byte 4096');
  file.writeUInt32LE(0, 16);
  expect(faultInSignature(file)).toContain('no code signature');
});

test.skipIf(process.platform === 'darwin')('a missing signer is named, with how to get it', () => {
  expect(() => findSigner({ PATH: '' })).toThrow(
    expect.objectContaining({ message: expect.stringContaining('codesign'), next: expect.stringContaining('sigtool') }),
  );
});

test.skipIf(process.platform === 'win32').each([
  ['fails', 'echo no room >&2; exit 1', 'no room'],
  ['says that it signed and did not', 'exit 0', 'does not match'],
])('a signer that %s fails the build', async (_, script, cause) => {
  const sandbox = Sandbox.create();
  const codesign = sandbox.write('codesign', `#!/bin/sh\n${script}\n`);
  chmodSync(codesign, 0o755);
  const binary = sandbox.write('toolkit', signedMachO().fill(0, 100, 200));
  const error = await signForMacOS({ codesign, env: {} }, binary).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SigningError);
  expect(error.message).toContain(cause);
});
