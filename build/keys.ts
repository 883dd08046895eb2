import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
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

/** `TOOLKIT_SIGNING_KEY` names one PEM file, or during a rotation several, separated as in `PATH`. */
export function signingKeys(): KeyObject[] {
  // npm runs scripts in the checkout, but a relative path is meant from where the user is.
  const paths = (process.env.TOOLKIT_SIGNING_KEY ?? '').split(delimiter).filter(Boolean);
  if (paths.length === 0) return [developmentKey()];
  return paths.map((path) => readPrivateKey(resolve(process.env.INIT_CWD ?? '', path)));
}
