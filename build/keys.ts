import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, ToolkitError } from '../core/errors.ts';
import { ROOT } from './project.ts';

const DEVELOPMENT_KEY = join(ROOT, '.keys', 'development.pem');

export function readPrivateKey(path: string): KeyObject {
  try {
    const key = createPrivateKey(readFileSync(path));
    if (key.asymmetricKeyType !== 'ed25519') throw new Error(`it is of type ${key.asymmetricKeyType}`);
    return key;
  } catch (cause) {
    throw new ToolkitError(`${path} is not an Ed25519 private key in PEM form: ${messageOf(cause)}.`, {
      next: 'Make one with: openssl genpkey -algorithm ed25519 -out key.pem',
      cause,
    });
  }
}

/** Made once per checkout and ignored by git. What the checkout builds trusts it, so its releases just install. */
export function developmentKey(): KeyObject {
  if (!existsSync(DEVELOPMENT_KEY)) {
    mkdirSync(dirname(DEVELOPMENT_KEY), { recursive: true, mode: 0o700 });
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    writeFileSync(DEVELOPMENT_KEY, pem, { mode: 0o600 });
  }
  return readPrivateKey(DEVELOPMENT_KEY);
}

export function signingKey(): KeyObject {
  const named = process.env.TOOLKIT_SIGNING_KEY;
  return named ? readPrivateKey(named) : developmentKey();
}
