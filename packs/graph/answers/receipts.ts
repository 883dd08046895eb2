import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listIfPresent, readIfPresent } from '../../../core/system/files/read.ts';
import { DAY_MS } from '../../../core/time.ts';
import { statOf } from '../files/walk.ts';
import { HASH_LENGTH, hashOf } from './fragment.ts';

const KEPT_MS = 7 * DAY_MS;
const MAX_HASHES = 2000;
const RECEIPT = new RegExp(`^r[0-9a-f]{${HASH_LENGTH}}$`);

/** A receipt is a short name for a set of hashes: those of one answer, and all that its caller knew before. */
export class Receipts {
  private readonly folder: string;
  private isPruned = false;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** A receipt that has expired stands for nothing, so the caller gets the text again. */
  expand(known: readonly string[]): Set<string> {
    const names = known.flatMap((each) => each.split(/[\s,#]+/)).filter(Boolean);
    const hashesOf = (receipt: string): string[] =>
      readIfPresent(join(this.folder, receipt))?.toString().split(' ') ?? [];
    return new Set(names.flatMap((name) => (RECEIPT.test(name) ? hashesOf(name) : name)));
  }

  issue(hashes: Iterable<string>): string {
    const content = [...new Set(hashes)].slice(-MAX_HASHES).join(' ');
    const receipt = `r${hashOf(content)}`;
    if (!this.isPruned) this.prune();
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.folder, receipt), content, { mode: 0o600 });
    return receipt;
  }

  private prune(): void {
    this.isPruned = true;
    for (const path of listIfPresent(this.folder).map((name) => join(this.folder, name))) {
      if ((statOf(path)?.mtimeMs ?? 0) < Date.now() - KEPT_MS) rmSync(path, { force: true });
    }
  }
}
