import { X509Certificate } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { readIfPresent } from '../../../core/system/files/read.ts';
import { replaceFile } from '../../../core/system/files/replace.ts';
import { DAY_MS } from '../../../core/time.ts';

/** Open sessions keep the certificate that they started with, so it is never renewed. */
const LIFETIME_MS = 50 * 365 * DAY_MS;
/** For a clock that is set back. */
const BACKDATED_MS = 365 * DAY_MS;
const IP_ADDRESS = 7;

/** The key and its certificate are one file, so that no kill can leave half a pair. */
export function keyFileIn(tlsDir: string): string {
  return join(tlsDir, 'key.pem');
}

/** This installation's certificate, as PEM. It is made if it is missing or damaged. */
export async function ensureCertificate(tlsDir: string): Promise<string> {
  const known = certificateIn(readIfPresent(keyFileIn(tlsDir)));
  if (known) return known;
  const { generate } = (await import('selfsigned')).default;
  // It is no authority and names only loopback, so trusting it vouches for nothing else.
  const made = await generate([{ name: 'commonName', value: 'toolkit proxy' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - BACKDATED_MS),
    notAfterDate: new Date(Date.now() + LIFETIME_MS),
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames: [{ type: IP_ADDRESS, ip: '127.0.0.1' }] },
    ],
  });
  mkdirSync(tlsDir, { recursive: true, mode: 0o700 });
  replaceFile(keyFileIn(tlsDir), `${made.cert}\n${made.private}\n`, { concurrent: true });
  return new X509Certificate(made.cert).toString();
}

function certificateIn(pair: Buffer | undefined): string | undefined {
  try {
    createSecureContext({ key: pair, cert: pair });
    return pair && new X509Certificate(pair).toString();
  } catch {
    return undefined;
  }
}
