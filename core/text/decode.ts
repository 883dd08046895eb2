import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { ToolkitError } from '../errors.ts';

/** UTF-8, unless a byte order mark names UTF-16. Bytes that are not valid become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
}

/** For text that is stored or obeyed, where a lost accent would go unnoticed: bytes that are not valid are refused. */
export function exactText(bytes: Uint8Array, what = 'The text'): string {
  const text = decodeText(bytes);
  const next = 'Save it as UTF-8.';
  if (text.slice(0, 2).includes('\0'))
    throw new ToolkitError(`${what} is binary, or UTF-16 without a byte order mark.`, { next });
  if (getBOMEncoding(bytes)?.startsWith('utf-16') || isUtf8(bytes)) return text;
  const line = text.slice(0, text.indexOf('\uFFFD')).split('\n').length;
  throw new ToolkitError(`${what} is neither UTF-8 nor UTF-16, from line ${line} on.`, { next });
}
