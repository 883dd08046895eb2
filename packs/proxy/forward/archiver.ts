import type { HistoryPorts } from '../../../core/kernel/edit-history.ts';
import type { History } from '../../../core/kernel/history.ts';
import type { HistoryEvent } from '../../../core/kernel/history-policy.ts';
import { rewriteCost } from '../../../core/prices/change.ts';
import { contextOf, type Usage } from '../../../core/prices/usage.ts';
import type { Store } from '../../../core/store/store.ts';
import { BYTES_PER_TOKEN, windowOf } from '../../../core/wires/models.ts';
import type { Edits, Prompt } from '../../../core/wires/wire.ts';
import { type CutsInPlace, cutsInPlace, editsOf, RENEW_AFTER_MS } from '../archive/batches.ts';
import { type Cut, isFirstSight, removedBy } from '../archive/cuts.ts';
import type { Keys } from '../archive/keys.ts';
import { archiveOldResults, FEATURE } from '../archive/old-results.ts';
import {
  type BatchDecision,
  type BatchQuestion,
  type BatchTerms,
  type RunningAccount,
  withoutNewCuts,
} from '../archive/policy.ts';
import { compared, type Prediction } from '../archive/prediction.ts';
import { rereadBytes } from '../archive/rereads.ts';
import { afterCheck, afterSaving, type ModelTrial, trialFor } from '../archive/trial.ts';
import type { StoredAccount } from '../records/conversations.ts';
import type { Records } from '../records/records.ts';

/** Every provider keeps its cache at least this long. */
const SURELY_WARM_MS = 4 * 60_000;

interface ArchiverInputs {
  records: Records;
  store(): Store;
  keys: Keys;
  /** The replacements made at first sight. */
  filtered: readonly Cut[];
  terms: BatchTerms;
  now: number;
}

/** Estimates, net of rewrites and re-reads, in tokens at the price of uncached input. */
export interface EstimatedSavings {
  saved: number;
  wouldSave: number;
}

/** The daemon's memory around one request: it loads earlier decisions, stores the new one, and checks the bill against it. */
export class Archiver {
  /** For the trace. */
  asked: { question: BatchQuestion; decision: BatchDecision } | undefined;
  // The prompt is not kept: its bytes would stay in memory for as long as the answer streams.
  private readonly history: History;
  private readonly headBytes: number;
  private readonly given: ArchiverInputs;
  private readonly terms: BatchTerms;
  private readonly before: StoredAccount | undefined;
  private inPlace: CutsInPlace;
  private account: StoredAccount | undefined;
  private prediction: Prediction | undefined;
  private batch: BatchDecision['batch'];

  constructor({ history, headBytes }: Prompt, given: ArchiverInputs) {
    const { records, keys } = given;
    this.history = history;
    this.headBytes = headBytes;
    this.given = given;
    this.before = records.conversations.accountOf(keys.root, keys.thread);
    const window = { tokens: windowOf(keys.model), bytesPerToken: this.before?.bytesPerToken ?? BYTES_PER_TOKEN };
    this.terms = { ...given.terms, window };
    this.inPlace = this.load(false);
  }

  /** How much of the history is left out of this request, by this batch and earlier ones. */
  get removedBytes(): number {
    return removedBy(this.archived);
  }

  /** Decides, and stores the decision. Returns `undefined` if it was only observed, since its trial is not running. */
  edit(event: HistoryEvent, ports: HistoryPorts): Edits | undefined {
    const { records, keys, now } = this.given;
    const { history, terms, before, inPlace } = this;
    const trial = trialFor(this.trial, keys, now);
    // What is already left out stays so, since taking it back would cost a rewrite.
    if (!trial && this.archived.length === 0) return this.observe(event);
    const question = { history, inPlace, terms: trial ? terms : withoutNewCuts(terms), now, account: before };
    const { decision, account, batch } = archiveOldResults(event, question, {
      ports,
      renews: now - (before?.lastAt ?? now) > RENEW_AFTER_MS,
      rereadBytes: rereadBytes(history, inPlace, before),
    });
    this.asked = { question, decision };
    this.account = this.stored(account, { saved: account.saved });
    if (batch) {
      if (trial && decision.batch) records.trials.save(keys.trial, { ...trial, at: now });
      records.conversations.addBatch(keys.root, false, keys.trial, batch);
      // Saved before the answer: if none comes, the next request must neither forget the rewrite nor expect a cache hit.
      records.conversations.saveAccount(keys.root, keys.thread, this.account);
      this.batch = decision.batch;
      this.inPlace = this.load(false);
    }
    if (decision.restore) this.prediction = { uncached: false, tolerance: 0 };
    else if (this.archived.length > 0) this.prediction = this.predict(decision);
    return editsOf(history, this.inPlace, this.isUnconfirmed);
  }

  /** Decides as if it were editing, and keeps the decision apart. */
  observe(event: HistoryEvent): undefined {
    const { records, keys, filtered, now } = this.given;
    const { history, terms } = this;
    const before = this.before && { ...this.before, saved: this.before.wouldSave };
    const question = { history, inPlace: this.load(true), terms, now, account: before };
    const { decision, account, batch } = archiveOldResults(event, question);
    this.asked = { question, decision };
    this.account = this.stored(account, { wouldSave: account.saved });
    this.inPlace = cutsInPlace(history, [], filtered);
    if (batch) records.conversations.addBatch(keys.root, true, keys.trial, batch);
  }

  /** The request went unedited after all, or its edits did harm. Nothing is credited to them. */
  discard(): void {
    this.prediction = undefined;
    this.inPlace = cutsInPlace(this.history, []);
    if (this.account) this.account.saved = this.before?.saved ?? 0;
  }

  /** Compares the bill of a complete answer with the prediction, and brings the account and the trial up to date. */
  settle(usage: Usage, tokenUsd: number | undefined): EstimatedSavings | undefined {
    const { records, keys, now } = this.given;
    const { account, prediction, before, terms } = this;
    if (!account) return undefined;
    const check = prediction && compared(prediction, usage);
    const tokens = contextOf(usage);
    const bytesPerToken = Math.max(1, this.sentBytes) / Math.max(1, tokens);
    // A cache miss counts against our saving, even if it was chance.
    const missed = check?.is === 'miss' ? Math.max(0, (prediction?.cacheRead ?? 0) - usage.cacheRead) : 0;
    const loss = rewriteCost(terms, missed * bytesPerToken);
    const saved = (account.saved - (before?.saved ?? 0) - loss) / bytesPerToken;
    // A new batch may spend only what earlier ones have saved, so a cache miss is taken off that amount.
    if (this.batch) account.saved -= loss;
    records.conversations.saveAccount(keys.root, keys.thread, { ...account, lastTokens: tokens, bytesPerToken });

    const trial = prediction && this.trial;
    if (trial && trial.phase !== 'stopped') {
      const checked = { ...(check ? afterCheck(trial, check, now) : trial), tokenUsd };
      if (checked.phase === 'stopped') this.withdraw({ ...checked, net: checked.net + saved }, bytesPerToken);
      else records.trials.save(keys.trial, afterSaving(checked, saved, this.batch?.paysBackIn, now));
    }
    return { saved, wouldSave: (account.wouldSave - (before?.wouldSave ?? 0)) / bytesPerToken };
  }

  /** Counts the cuts in `stats`, now that the provider has applied them. */
  credit(): void {
    const stubs = this.archived.map(({ id, archiveId, left }) => ({ callId: id, archiveId, bytesAfter: left }));
    if (this.isUnconfirmed && stubs.length > 0) this.given.store().measurements.confirm(FEATURE, stubs);
  }

  /** The provider does not bill edits as we believed, so they all go, at the price of one more rewrite. */
  private withdraw(trial: ModelTrial, bytesPerToken: number): void {
    const { records, keys } = this.given;
    const { uses, bytes } = this.history;
    const rewritten = bytes - (uses[0]?.callAt ?? bytes);
    const undoing = rewriteCost(this.terms, rewritten) / bytesPerToken;
    records.conversations.withdrawBatches(keys.trial);
    records.trials.save(keys.trial, { ...trial, net: trial.net - undoing });
  }

  private get trial(): ModelTrial | undefined {
    return this.given.records.trials.find(this.given.keys.trial);
  }

  private get archived(): Cut[] {
    return [...this.inPlace.cuts.values()].filter((cut) => !isFirstSight(cut));
  }

  private get sentBytes(): number {
    return this.history.bytes - removedBy(this.inPlace.cuts.values());
  }

  /** Whether the latest batch has had no answer yet. */
  private get isUnconfirmed(): boolean {
    return this.batch !== undefined || !this.before?.lastTokens;
  }

  private load(observed: boolean): CutsInPlace {
    const { records, keys, filtered } = this.given;
    return cutsInPlace(this.history, records.conversations.batchesOf(keys.root, observed), filtered);
  }

  private stored(account: RunningAccount, change: Partial<StoredAccount>): StoredAccount {
    const { saved = 0, wouldSave = 0, bytesPerToken } = this.before ?? {};
    return { ...account, saved, wouldSave, bytesPerToken, headBytes: this.headBytes, ...change };
  }

  private predict({ cold, batch }: BatchDecision): Prediction {
    const { history, headBytes, terms, before } = this;
    const known = { uncached: terms.lifetimeMs === 0, tolerance: 0.9 };
    const undisturbed = before?.headBytes === headBytes && before.lastBytes <= history.bytes;
    if (cold || !undisturbed || !before.lastTokens || this.given.now - before.lastAt > SURELY_WARM_MS) return known;
    if (!batch) return { ...known, cacheRead: before.lastTokens };
    const sentBefore = before.lastBytes - removedBy(this.inPlace.cuts.values()) + removedBy(batch.cuts);
    return { ...known, cacheRead: (before.lastTokens * batch.keptBytes) / sentBefore, tolerance: 0.6 };
  }
}
