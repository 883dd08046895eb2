import { basename, join } from 'node:path';
import { skipByName } from '../../files/skip.ts';
import { firstBytes } from '../../files/text.ts';
import { rounded } from '../figures.ts';
import type { InventoryFile } from '../receipts/inventory.ts';

const SAMPLE_BYTES = 1024 * 1024;
/** A shorter sample cannot show its entropy. */
const MIN_BYTES = 256;
/** A dense shell script reaches 5.6, and base64 is 6. What is packed or encrypted nears 8. */
const HIGH = { text: 5.7, binary: 7.2 };

/** Shannon entropy in bits per byte, if it is high. Images and archives are dense by design, and are not checked. */
export function highEntropyOf(
  root: string,
  { path, flag }: InventoryFile,
  text: string | undefined,
): number | undefined {
  if (text !== undefined) return ofText(text);
  if (skipByName(basename(path)) || (flag !== 'binary' && flag !== 'too-large')) return undefined;
  const sample = firstBytes(join(root, path), SAMPLE_BYTES);
  return sample.includes(0) ? ifAbove(HIGH.binary, sample) : ofText(sample.toString());
}

/** Only ASCII counts, since any other script is dense in UTF-8. */
function ofText(text: string): number | undefined {
  return ifAbove(HIGH.text, Buffer.from(text.slice(0, SAMPLE_BYTES).replace(/[^\0-\x7f]+/g, '')));
}

function ifAbove(limit: number, bytes: Uint8Array): number | undefined {
  if (bytes.length < MIN_BYTES) return undefined;
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte] = (counts[byte] as number) + 1;
  let bits = 0;
  for (const count of counts) if (count > 0) bits -= (count / bytes.length) * Math.log2(count / bytes.length);
  return bits >= limit ? rounded(bits, 2) : undefined;
}
