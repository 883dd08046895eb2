// Injection parses and rewrites all of Node, which is most of a build's cost. Tests build after every change,
// so a draft injects an empty slot once and from then on only fills it.
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runningTarget } from '../core/system/targets.ts';
import { NODE_VERSION, ROOT } from './project.ts';
import { generateBlob, injectBlob, signAdHoc } from './sea.ts';

const CACHE = join(ROOT, '.cache', 'draft-node');
const SLOT_STEP = 8 * 1024 * 1024;
const SLOT_MARK = 'the slot of a draft binary starts here';

async function nodeWithSlot(size: number): Promise<Buffer> {
  const path = join(CACHE, `${NODE_VERSION}-${runningTarget()}-${size}`);
  if (!existsSync(path)) {
    mkdirSync(CACHE, { recursive: true });
    const slot = Buffer.alloc(size);
    slot.write(SLOT_MARK);
    const unfinished = `${path}.${process.pid}`;
    try {
      writeFileSync(unfinished, readFileSync(process.execPath));
      await injectBlob(unfinished, slot);
      renameSync(unfinished, path);
    } finally {
      rmSync(unfinished, { force: true });
    }
  }
  return readFileSync(path);
}

/** A binary for this machine with the same Node and the same blob as a release's, followed by zeros that Node ignores. */
export async function buildDraftBinary(dist: string, output: string): Promise<void> {
  const blob = generateBlob(dist, output);
  const binary = await nodeWithSlot(Math.ceil(blob.length / SLOT_STEP) * SLOT_STEP);
  blob.copy(binary, binary.lastIndexOf(SLOT_MARK));
  writeFileSync(output, binary);
  chmodSync(output, 0o755);
  signAdHoc(output);
}
