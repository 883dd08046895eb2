import { UsageError } from '../../../core/errors.ts';
import { parsePublicKey, publicKeyText } from '../../../core/installation/signature.ts';
import { readIfPresent } from '../../../core/system/files/read.ts';
import { decodeText } from '../../../core/text/decode.ts';

/** What `--trust` takes: a public key in base64, or a file that holds one in base64 or PEM. */
export function keyFrom(typed: string): string {
  const file = parsePublicKey(typed) ? undefined : readIfPresent(typed);
  const key = parsePublicKey(file ? decodeText(file) : typed);
  if (!key) {
    throw new UsageError(`"${typed}" is not an Ed25519 public key, or a file that holds one.`, {
      next: "Get the key from the pack's publisher.",
    });
  }
  return publicKeyText(key);
}
