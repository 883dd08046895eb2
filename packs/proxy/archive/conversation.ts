import type { Origin } from '../../../core/kernel/events.ts';
import { contextOf, type Usage } from '../../../core/prices/usage.ts';
import type { Store } from '../../../core/store/store.ts';
import type { History, ToolUse } from '../../../core/wires/history.ts';
import { windowOf } from '../../../core/wires/models.ts';
import type { Edits, Prompt } from '../../../core/wires/wire.ts';
import type { StoredAccount } from '../records/conversations.ts';
import type { Records } from '../records/records.ts';
import { BYTES_PER_TOKEN } from '../spend/estimate.ts';
import { isFirstSight, keyOf, removedBy } from './cuts.ts';
import type { Keys } from './keys.ts';
import { archiveCuts, creditCuts, RENEW_AFTER_MS, renewOriginals } from './originals.ts';
import { type Batch, holding, type Step, type Terms } from './policy.ts';
import { compared, type Prediction } from './prediction.ts';
import { ask, type Ruling } from './recorded.ts';
import { charged, rereadBytes } from './rereads.ts';
import { editsOf, type InForce, inForce, type StoredBatch, type StoredCut } from './standing.ts';
import { admitted, booked, judged, type Trial } from './trial.ts';

/** Every provider keeps its cache at least this long. */
const SURELY_WARM_MS = 4 * 60_000;

export interface Circumstances {
  records: Records;
  store(): Store;
  origin: Origin;
  keys: Keys;
  /** The replacements made at first sight. */
  filtered: readonly StoredCut[];
  terms: Terms;
  now: number;
}

/** Estimates, net of rewrites and re-reads, in tokens at the price of uncached input. */
export interface Savings {
  saved: number;
  wouldSave: number;
}

/** The old results of one request: which are left out, and what is learnt from its bill. */
export class Conversation {
  /** What the money rule was asked, and what it answered. */
  ruling: Ruling | undefined;
  // The prompt is not kept: its bytes would stay in memory for as long as the answer streams.
  private readonly history: History;
  private readonly headBytes: number;
  private readonly given: Circumstances;
  private readonly terms: Terms;
  private readonly before: StoredAccount | undefined;
  private standing: InForce;
  private account: StoredAccount | undefined;
  private prediction: Prediction | undefined;
  private batch: Batch | undefined;

  constructor({ history, headBytes }: Prompt, given: Circumstances) {
    const { records, keys } = given;
    this.history = history;
    this.headBytes = headBytes;
    this.given = given;
    this.before = records.conversations.accountOf(keys.root, keys.thread);
    const window = { tokens: windowOf(keys.model), bytesPerToken: this.before?.bytesPerToken ?? BYTES_PER_TOKEN };
    this.terms = { ...given.terms, window };
    this.standing = this.load(false);
  }

  /** How much of the history is left out of this request, by this batch and earlier ones. */
  get removedBytes(): number {
    return removedBy(this.archived);
  }

  /** Decides, and stores the decision. Returns `undefined` if it was only observed, since its trial is not running. */
  edit(prompt: Prompt): Edits | undefined {
    const { records, store, origin, keys, now } = this.given;
    const { history, terms, before } = this;
    const trial = admitted(this.trial, keys, now);
    // What is already left out stays so, since taking it back would cost a rewrite.
    if (!trial && this.archived.length === 0) return this.observe();
    const reread = rereadBytes(history, this.standing, before);
    const taken = this.rule(this.standing, trial ? terms : holding(terms), before);
    const account = charged(taken.account, reread, this.sentBytes, taken.cold, terms);
    this.account = this.stored(account, { saved: account.saved });
    if (now - (before?.lastAt ?? now) > RENEW_AFTER_MS) renewOriginals(store(), origin, prompt, this.standing);
    if (trial && taken.batch) {
      const { settled, cuts } = taken.batch;
      this.batch = taken.batch;
      records.trials.save(keys.trial, { ...trial, at: now });
      this.store({ settled, cuts: archiveCuts(store(), origin, prompt, cuts) }, false);
    } else if (taken.restore) this.store({ settled: 0, cuts: [], restored: taken.restore.map(keyOf) }, false);
    // Saved before the answer: if none comes, the next request must neither forget the rewrite nor expect a cache hit.
    if (this.batch || taken.restore) records.conversations.saveAccount(keys.root, keys.thread, this.account);
    if (taken.restore) this.prediction = { uncached: false, tolerance: 0 };
    else if (this.archived.length > 0) this.prediction = this.predict(taken);
    return editsOf(history, this.standing, this.isUnconfirmed);
  }

  /** Decides as if it were editing, and keeps the decision apart. */
  observe(): undefined {
    const before = this.before && { ...this.before, saved: this.before.wouldSave };
    const { account, batch, restore } = this.rule(this.load(true), this.terms, before);
    this.account = this.stored(account, { wouldSave: account.saved });
    this.standing = inForce(this.history, [], this.given.filtered);
    const cuts = batch?.cuts.map(({ use: _use, overdue: _overdue, ...cut }) => cut) ?? [];
    if (batch || restore) this.store({ settled: batch?.settled ?? 0, cuts, restored: restore?.map(keyOf) }, true);
    return undefined;
  }

  /** The request went unedited after all, or its edits did harm. Nothing is credited to them. */
  disown(): void {
    this.prediction = undefined;
    this.standing = inForce(this.history, []);
    if (this.account) this.account.saved = this.before?.saved ?? 0;
  }

  /** Compares the bill of a complete answer with the prediction, and brings the account and the trial up to date. */
  settle(usage: Usage, tokenUsd: number | undefined): Savings | undefined {
    const { records, keys, now } = this.given;
    const { account, prediction, before, terms } = this;
    if (!account) return undefined;
    const finding = prediction && compared(prediction, usage);
    const tokens = contextOf(usage);
    const bytesPerToken = Math.max(1, this.sentBytes) / Math.max(1, tokens);
    // What the cache did not deliver is put on our account, even if the miss was chance.
    const missed = finding?.is === 'miss' ? Math.max(0, (prediction?.cacheRead ?? 0) - usage.cacheRead) : 0;
    const loss = missed * bytesPerToken * (terms.write - terms.read);
    const saved = (account.saved - (before?.saved ?? 0) - loss) / bytesPerToken;
    // A batch that lost its prefix was dearer than planned, so the next one has less to stake.
    if (this.batch) account.saved -= loss;
    records.conversations.saveAccount(keys.root, keys.thread, { ...account, lastTokens: tokens, bytesPerToken });

    const trial = prediction && this.trial;
    if (trial && trial.phase !== 'stopped') {
      const checked = { ...(finding ? judged(trial, finding, now) : trial), tokenUsd };
      if (checked.phase === 'stopped') this.withdraw({ ...checked, net: checked.net + saved }, bytesPerToken);
      else records.trials.save(keys.trial, booked(checked, saved, this.batch?.paysBackIn, now));
    }
    return { saved, wouldSave: (account.wouldSave - (before?.wouldSave ?? 0)) / bytesPerToken };
  }

  /** Counts the cuts in `stats`, now that the provider has applied them. */
  credit(): void {
    if (this.isUnconfirmed && this.archived.length > 0) creditCuts(this.given.store(), this.archived);
  }

  /** The provider does not bill edits as we believed, so they all go, at the price of one more rewrite. */
  private withdraw(trial: Trial, bytesPerToken: number): void {
    const { records, keys } = this.given;
    const { uses, bytes } = this.history;
    const rewritten = bytes - (uses[0]?.callAt ?? bytes);
    const undoing = (rewritten * (this.terms.write - this.terms.read)) / bytesPerToken;
    records.conversations.withdrawBatches(keys.trial);
    records.trials.save(keys.trial, { ...trial, net: trial.net - undoing });
  }

  private rule(standing: InForce, terms: Terms, account: StoredAccount | undefined): Step {
    const question = { history: this.history, standing, terms, now: this.given.now, account };
    this.ruling = { question, answer: ask(question) };
    return this.ruling.answer;
  }

  private get trial(): Trial | undefined {
    return this.given.records.trials.find(this.given.keys.trial);
  }

  private get archived(): StoredCut[] {
    return [...this.standing.cuts.values()].filter((cut) => !isFirstSight(cut));
  }

  private get sentBytes(): number {
    return this.history.bytes - removedBy(this.standing.cuts.values());
  }

  /** Whether the latest batch has had no answer yet. */
  private get isUnconfirmed(): boolean {
    return this.batch !== undefined || !this.before?.lastTokens;
  }

  private load(observed: boolean): InForce {
    const { records, keys, filtered } = this.given;
    return inForce(this.history, records.conversations.batchesOf(keys.root, observed), filtered);
  }

  private store(batch: Omit<StoredBatch, 'since'>, observed: boolean): void {
    const { records, keys } = this.given;
    const since = (this.history.uses.at(-1) as ToolUse).call.id;
    records.conversations.addBatch(keys.root, observed, keys.trial, { since, ...batch });
    if (!observed) this.standing = this.load(false);
  }

  private stored(account: Step['account'], change: Partial<StoredAccount>): StoredAccount {
    const { saved = 0, wouldSave = 0, bytesPerToken } = this.before ?? {};
    return { ...account, saved, wouldSave, bytesPerToken, headBytes: this.headBytes, ...change };
  }

  private predict({ cold, batch }: Step): Prediction {
    const { history, headBytes, terms, before } = this;
    const known = { uncached: terms.lifetimeMs === 0, tolerance: 0.9 };
    const undisturbed = before?.headBytes === headBytes && before.lastBytes <= history.bytes;
    if (cold || !undisturbed || !before.lastTokens || this.given.now - before.lastAt > SURELY_WARM_MS) return known;
    if (!batch) return { ...known, cacheRead: before.lastTokens };
    const sentBefore = before.lastBytes - removedBy(this.standing.cuts.values()) + removedBy(batch.cuts);
    return { ...known, cacheRead: (before.lastTokens * batch.keptBytes) / sentBefore, tolerance: 0.6 };
  }
}
