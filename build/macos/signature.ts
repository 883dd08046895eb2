// Checks a Mach-O file's code signature as the kernel does, page by page, on any system.
import { createHash } from 'node:crypto';

const MACH_O_64 = 0xfeedfacf;
const HEADER_BYTES = 32;
const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = 0xfade0c02;
const SHA256 = 2;

function signatureOffset(file: Buffer): number | undefined {
  for (let left = file.readUInt32LE(16), at = HEADER_BYTES; left > 0; left--, at += file.readUInt32LE(at + 4)) {
    if (file.readUInt32LE(at) === LC_CODE_SIGNATURE) return file.readUInt32LE(at + 8);
  }
  return undefined;
}

/** The table of page digests. Unlike the rest of the file, the signature is big-endian. */
function codeDirectory(signature: Buffer): Buffer | undefined {
  return Array.from({ length: Math.min(signature.readUInt32BE(8), 64) }, (_, slot) =>
    signature.subarray(signature.readUInt32BE(16 + 8 * slot)),
  ).find((blob) => blob.readUInt32BE(0) === CODE_DIRECTORY && blob[37] === SHA256);
}

/** What is wrong with the signature: `undefined` if it covers every byte before it. */
export function faultInSignature(file: Buffer): string | undefined {
  try {
    if (file.readUInt32LE(0) !== MACH_O_64) return 'it is not a 64-bit Mach-O file';
    const end = signatureOffset(file);
    const directory = end === undefined ? undefined : codeDirectory(file.subarray(end));
    if (end === undefined || !directory) return 'it has no code signature';
    if (directory.readUInt32BE(32) !== end) return 'its signature does not cover all of it';
    const pageBytes = 2 ** directory.readUInt8(39);
    for (let start = 0, at = directory.readUInt32BE(16); start < end; start += pageBytes, at += 32) {
      const page = file.subarray(start, Math.min(start + pageBytes, end));
      if (
        !createHash('sha256')
          .update(page)
          .digest()
          .equals(directory.subarray(at, at + 32))
      )
        return `its signature does not match the page at byte ${start}`;
    }
    return undefined;
  } catch (error) {
    if (error instanceof RangeError) return 'its header or signature is damaged';
    throw error;
  }
}
