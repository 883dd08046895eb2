import { isUtf8 } from 'node:buffer';

/** The kinds that models take, by how their bytes start. */
const SIGNATURES = Object.entries({
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
  'application/pdf': /^%PDF-/,
});

/** The type of an image or a document. Text that only starts like one, as a command may print it, has none. */
export function mediaTypeOf(content: Buffer): string | undefined {
  const start = content.toString('latin1', 0, 12);
  const type = SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
  return type && !isUtf8(content) ? type : undefined;
}
