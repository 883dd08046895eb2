import type { StoredBatch } from '../archive/batches.ts';
import type { RunningAccount } from '../archive/policy.ts';
import { RecordTable } from './table.ts';

export interface StoredAccount extends RunningAccount {
  /** What `saved` would be, for the requests that were only observed. */
  wouldSave: number;
  headBytes: number;
  /** The billed size of the last request. Absent while an edit has had no answer yet. */
  lastTokens?: number;
  /** By the last bill. */
  bytesPerToken?: number;
}

/** A conversation's `root` is shared with its forks. Each of them is a `thread`. */
export class Conversations extends RecordTable {
  /** A fork starts from the account of the thread that was last heard from. */
  accountOf(root: string, thread: string): StoredAccount | undefined {
    const row = this.sql<{ account: string }>(
      'SELECT account FROM accounts WHERE root = ? ORDER BY thread = ? DESC, at DESC LIMIT 1',
    ).get(root, thread);
    return row && (JSON.parse(row.account) as StoredAccount);
  }

  saveAccount(root: string, thread: string, account: StoredAccount): void {
    this.sql('INSERT OR REPLACE INTO accounts VALUES (?, ?, ?, ?)').run(
      root,
      thread,
      account.lastAt,
      JSON.stringify(account),
    );
  }

  /** Oldest first. `observed` ones were decided and never sent. */
  batchesOf(root: string, observed: boolean): StoredBatch[] {
    return this.sql<{ batch: string }>('SELECT batch FROM batches WHERE root = ? AND observed = ? ORDER BY rowid')
      .all(root, Number(observed))
      .map(({ batch }) => JSON.parse(batch) as StoredBatch);
  }

  addBatch(root: string, observed: boolean, trial: string, batch: StoredBatch): void {
    this.sql('INSERT INTO batches VALUES (?, ?, ?, ?)').run(root, Number(observed), trial, JSON.stringify(batch));
  }

  withdrawBatches(trial: string): void {
    this.sql('DELETE FROM batches WHERE trial = ? AND NOT observed').run(trial);
  }

  /** Keeps a conversation's batches from being forgotten while it goes on without an account. */
  touch(root: string, at: number): void {
    this.sql('UPDATE accounts SET at = ? WHERE root = ?').run(at, root);
  }

  forgetBefore(at: number): void {
    this.sql('DELETE FROM accounts WHERE at < ?').run(at);
    this.sql('DELETE FROM batches WHERE root NOT IN (SELECT root FROM accounts)').run();
  }
}
