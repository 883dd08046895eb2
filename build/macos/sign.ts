import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { ToolkitError } from '../../core/errors.ts';
import { which } from '../../core/system/which.ts';
import { faultInSignature } from './signature.ts';

const ALLOCATORS = ['codesign_allocate', 'arm64-apple-darwin20.0.0-codesign_allocate'];

export interface Signer {
  codesign: string;
  env: Record<string, string>;
}

/** The signer ran and did not do its job. Unlike a missing signer, this ends the whole build. */
export class SigningError extends ToolkitError {}

/** Apple's codesign on a Mac. Elsewhere sigtool's, which needs a tool of cctools to make room for the signature. */
export function findSigner(env = process.env): Signer {
  if (process.platform === 'darwin') return { codesign: '/usr/bin/codesign', env: {} };
  const codesign = which('codesign', env);
  const allocator = env.CODESIGN_ALLOCATE ?? ALLOCATORS.map((name) => which(name, env)).find(Boolean);
  if (codesign && allocator) return { codesign, env: { CODESIGN_ALLOCATE: allocator } };
  throw new ToolkitError(
    `macOS runs only signed binaries, and ${codesign ? ALLOCATORS[0] : 'codesign'} is not on PATH.`,
    {
      next: 'Build on a Mac, or run "micromamba create -p DIR -c conda-forge sigtool cctools_osx-arm64" and add DIR/bin to PATH.',
    },
  );
}

/** Signs ad hoc, and believes the result only after checking it. */
export async function signForMacOS({ codesign, env }: Signer, binary: string): Promise<void> {
  const result = await execa(codesign, ['-f', '-s', '-', '-i', 'toolkit', binary], { env, reject: false });
  const fault = result.failed ? result.stderr || result.shortMessage : faultInSignature(readFileSync(binary));
  if (fault)
    throw new SigningError(`Signing for macOS with ${codesign} failed: ${fault}`, { next: 'No release was written.' });
}
