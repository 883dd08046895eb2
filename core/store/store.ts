import { existsSync } from 'node:fs';
import type { Config } from '../config/config.ts';
import { statsMaxDays } from '../config/settings.ts';
import type { Home } from '../system/home.ts';
import { ArchiveStore, type Retention } from './archive.ts';
import { type Database, openDatabase } from './database.ts';
import { Holdouts } from './holdouts.ts';
import { Measurements } from './measurements.ts';
import { additions, migrations } from './migrations.ts';
import { retentionOf } from './retention.ts';
import { SessionState } from './session-state.ts';
import { Trace } from './trace.ts';
import { DEFAULT_TRACE_RULES, type TraceRules, traceRulesOf } from './trace-rules.ts';

export interface StoreOptions {
  retention: () => Retention & { statsDays?: number };
  tracing?: () => TraceRules;
  busyMs?: number;
  now?: () => number;
  inMemory?: boolean;
}

export function storeExists(home: Home): boolean {
  return existsSync(home.store);
}

/** The database that all packs share: the archive, the measurements and the trace. */
export class Store {
  readonly db: Database;
  readonly archive: ArchiveStore;
  readonly measurements: Measurements;
  readonly holdouts: Holdouts;
  readonly sessionState: SessionState;
  readonly trace: Trace;

  constructor(home: Home, options: StoreOptions) {
    const { retention, tracing = () => DEFAULT_TRACE_RULES, busyMs, now = Date.now, inMemory = false } = options;
    if (!inMemory) home.ensure('data');
    this.db = openDatabase(home, inMemory ? ':memory:' : home.store, {
      migrations,
      additions,
      busyMs,
      smallCache: true,
      orReadOnly: true,
    });
    this.archive = new ArchiveStore(this.db, retention, now);
    this.measurements = new Measurements(this.db, () => retention().statsDays ?? statsMaxDays.default, now);
    this.holdouts = new Holdouts(this.db, now);
    this.sessionState = new SessionState(this.db, now);
    this.trace = new Trace(this.db, this.archive, tracing, now);
  }

  /** Deletes a pack's rows, and rewrites the file so that none of their bytes stay in it. */
  forgetPack(pack: string): void {
    this.db
      .transaction(() => {
        this.measurements.forgetPack(pack);
        this.holdouts.forgetPack(pack);
        this.trace.forgetPack(pack);
        this.archive.forgetPack(pack);
        this.sessionState.forgetPack(pack);
        this.db.prepare('DELETE FROM standing_folds WHERE pack = ?').run(pack);
      })
      .immediate();
    this.compact();
  }

  /** Takes the write lock and gives it back, changing no byte. */
  assertWritable(): void {
    this.db.exec('BEGIN IMMEDIATE; UPDATE archive_size SET bytes = bytes; ROLLBACK');
  }

  compact(): void {
    this.db.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  }

  [Symbol.dispose](): void {
    this.db.close();
  }
}

/** The store as a command opens it, with the user's limits. */
export function openStore(home: Home, config: Config, busyMs?: number): Store {
  return new Store(home, { retention: () => retentionOf(config), tracing: () => traceRulesOf(config), busyMs });
}
