import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { codeOf } from '../../../core/errors.ts';
import type { Database } from '../../../core/store/database.ts';
import type { Home } from '../../../core/system/home.ts';
import { stampOf } from '../files/text.ts';
import { statOf } from '../files/walk.ts';
import { DamagedIndex, indexPath, openIndex } from './database.ts';
import { apply, compare, isCurrent, type Parse, type WalkResult } from './reconcile.ts';
import { Snapshot } from './snapshot.ts';
import { IndexWriter } from './writer.ts';

const LOCK_POLL_MS = 20;
/** Beyond either, parsing would leave a serving process much larger. */
const BULK = { files: 40, bytes: 500_000 };

export interface IndexerOptions {
  parse: Parse;
  /** Brings the index up to date from another process. What that leaves undone is then done here. */
  buildElsewhere?(root: string): Promise<unknown>;
}

/**
 * One open index. Whoever holds SQLite's write lock is the indexer for all processes: the others wait, and then find
 * the work done. The system frees the lock of one that dies, and its uncommitted rows were never seen.
 */
export class Indexer {
  readonly snapshot: Snapshot;
  /** True while another process is the indexer. */
  isWaiting = false;
  private readonly root: string;
  private readonly path: string;
  private readonly inode: number | undefined;
  private readonly reading: Database;
  private readonly writer: IndexWriter;
  private readonly options: IndexerOptions;

  constructor(home: Home, root: string, options: IndexerOptions) {
    this.root = root;
    this.options = options;
    this.path = indexPath(home, root);
    // Two connections, so that this process too reads the last whole generation while it writes the next.
    this.reading = openIndex(home, root);
    this.inode = statSync(this.path).ino;
    this.snapshot = new Snapshot(this.reading);
    this.writer = new IndexWriter(openIndex(home, root));
    this.writer.db.pragma('busy_timeout = 0');
  }

  /** Whether the file has been deleted, or rebuilt by another process. */
  get isReplaced(): boolean {
    return statOf(this.path)?.ino !== this.inode;
  }

  /** Finds damage in pages that no query has come to yet. */
  check(): void {
    const verdict = this.reading.pragma('quick_check(1)', { simple: true });
    if (verdict !== 'ok') throw new DamagedIndex(String(verdict));
  }

  /** The paths among these that differ from the disk. */
  outdated(paths: readonly string[]): string[] {
    return paths.filter((path) => {
      const [recorded] = this.writer.recordedUnder(path);
      const stat = statOf(join(this.root, path));
      return !recorded || !stat || !isCurrent(this.root, recorded, stat);
    });
  }

  /** Makes the index agree with what `walkFiles` finds, in one commit. Returns how many files changed. */
  async update(walkFiles: () => Promise<WalkResult[]>, mayDelegate = true): Promise<number> {
    const { root, writer, options } = this;
    let walks = await walkFiles();
    const before = writer.generation;
    const { gone, unverified } = compare(root, writer, walks);
    if (before > 0 && gone.length + unverified.length === 0) return 0;

    const waited = await this.lock();
    try {
      // Another indexer may have seen later changes than our walk did.
      if (waited || writer.generation !== before) walks = await walkFiles();
      const differences = compare(root, writer, walks);
      const sizes = differences.unverified.flatMap(({ entry, before }) =>
        entry.skip || before?.stamp.endsWith(stampOf(entry.stat)) ? [] : entry.stat.size,
      );
      const isBulk = sizes.length > BULK.files || sizes.reduce((a, b) => a + b, 0) > BULK.bytes;
      if (isBulk && mayDelegate && options.buildElsewhere) {
        writer.db.exec('ROLLBACK');
        await options.buildElsewhere(root);
        return await this.update(walkFiles, false);
      }
      const changed = await apply(root, writer, differences, options.parse);
      if (changed > 0 || writer.generation === 0) writer.advance();
      writer.db.exec('COMMIT');
      if (isBulk) writer.db.pragma('wal_checkpoint(TRUNCATE)');
      return changed;
    } finally {
      if (writer.db.open && writer.db.inTransaction) writer.db.exec('ROLLBACK');
    }
  }

  close(): void {
    this.reading.close();
    this.writer.db.close();
  }

  /** Polls, since SQLite's own wait would stop this process from answering. Returns whether it had to. */
  private async lock(): Promise<boolean> {
    for (let waited = false; ; waited = true) {
      try {
        this.writer.db.exec('BEGIN IMMEDIATE');
        this.isWaiting = false;
        return waited;
      } catch (error) {
        this.isWaiting = codeOf(error)?.startsWith('SQLITE_BUSY') === true;
        if (!this.isWaiting) throw error;
        await setTimeout(LOCK_POLL_MS);
      }
    }
  }
}
