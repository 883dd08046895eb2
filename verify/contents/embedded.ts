// Reads the files out of a single-file binary without running it. The layout is that of the pinned Node's SEA blob.

const MAGIC = Buffer.from([0x20, 0xda, 0x43, 0x01]);
/** The magic number, the flags, and the setting for extra arguments. */
const HEADER_BYTES = 9;

function readBlob(binary: Buffer, start: number): Map<string, Buffer> | undefined {
  let at = start + HEADER_BYTES;
  const number = (): number => {
    at += 8;
    return Number(binary.readBigUInt64LE(at - 8));
  };
  const bytes = (): Buffer => {
    const length = number();
    at += length;
    return binary.subarray(at - length, at);
  };
  try {
    if (!bytes().subarray(-9).equals(Buffer.from('entry.cjs'))) return undefined;
    const files = new Map([['entry.cjs', bytes()]]);
    for (let left = number(); left > 0; left--) files.set(bytes().toString(), bytes());
    return files;
  } catch (error) {
    // The same four bytes also occur in Node's own code, followed by anything.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The entry script and the assets by name, or `undefined` if the binary holds no bundle of ours. */
export function embeddedFiles(binary: Buffer): Map<string, Buffer> | undefined {
  for (let at = binary.indexOf(MAGIC); at !== -1; at = binary.indexOf(MAGIC, at + 1)) {
    const files = readBlob(binary, at);
    if (files) return files;
  }
  return undefined;
}
