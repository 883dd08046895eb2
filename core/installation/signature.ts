import { createHash, createPublicKey, type KeyObject, sign, verify } from 'node:crypto';

/** A public key as we stamp, print and accept it: Ed25519, SPKI, in base64. */
export function publicKeyText(key: KeyObject): string {
  return (key.type === 'private' ? createPublicKey(key) : key)
    .export({ type: 'spki', format: 'der' })
    .toString('base64');
}

export function parsePublicKey(text: string): KeyObject | undefined {
  try {
    const der = Buffer.from(text.replace(/-----[A-Z ]+-----/g, ''), 'base64');
    const key = createPublicKey({ key: der, type: 'spki', format: 'der' });
    return key.asymmetricKeyType === 'ed25519' ? key : undefined;
  } catch {
    return undefined;
  }
}

export function fingerprintOf(publicKey: string): string {
  return createHash('sha256').update(Buffer.from(publicKey, 'base64')).digest('hex').slice(0, 16);
}

/** One line per key: the public key, a space and the signature. Several keys sign while one replaces another. */
export function signatureFile(index: Uint8Array, privateKeys: readonly KeyObject[]): string {
  return privateKeys.map((key) => `${publicKeyText(key)} ${sign(null, index, key).toString('base64')}\n`).join('');
}

/** The keys whose signature in the file holds for these bytes. Whether to trust them is the caller's question. */
export function signersOf(index: Uint8Array, file: string): string[] {
  return file.split(/\r?\n/).flatMap((line) => {
    const [keyText = '', signature = ''] = line.trim().split(' ');
    const key = parsePublicKey(keyText);
    return key && verify(null, index, key, Buffer.from(signature, 'base64')) ? publicKeyText(key) : [];
  });
}
