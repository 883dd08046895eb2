import { createHash } from 'node:crypto';
import type { Origin } from '../../../core/kernel/events.ts';
import { contextOf, type Usage } from '../../../core/prices/usage.ts';
import type { Store } from '../../../core/store/store.ts';
import type { ToolUse } from '../../../core/wires/history.ts';
import type { Prompt, Rewritten } from '../../../core/wires/wire.ts';
import type { StoredAccount } from '../records/conversations.ts';
import type { Records } from '../records/records.ts';
import { BYTES_PER_TOKEN } from '../spend/estimate.ts';
import { sparedTools } from './cuts.ts';
import { archiveCuts, excessOfExpands, renewOriginals } from './originals.ts';
import { type Batch, removedBy, type Step, type Terms } from './policy.ts';
import { compared, type Prediction } from './prediction.ts';
import { ask, type Ruling } from './recorded.ts';
import { editsOf, type InForce, inForce, type StoredBatch, type StoredCut } from './standing.ts';
import { admitted, type Finding, isStopped, judged, type Trial } from './trial.ts';

/** Every provider keeps its cache at least this long. */
const SURELY_WARM_MS = 4 * 60_000;
const RENEW_AFTER_MS = 6 * 3_600_000;

export interface Circumstances {
  records: Records;
  store(): Store;
  origin: Origin;
  /** The upstream's host name. */
  upstream: string;
  terms: Terms;
  now: number;
}

/** Estimates, net of rewrites, in tokens at the price of uncached input. */
export interface Savings {
  saved: number;
  wouldSave: number;
}

/** One request of a conversation that has tool uses: what it is sent as, and what is learnt from its bill. */
export class Conversation {
  /** Whether it was only observed, because another conversation is on trial. */
  isWaiting = false;
  /** What the money rule was asked, and what it answered. */
  ruling: Ruling | undefined;
  /** Without the request's bytes, which would stay in memory for as long as the answer streams. */
  private readonly prompt: Pick<Prompt, 'model' | 'history' | 'headBytes'>;
  private readonly given: Circumstances;
  private readonly root: string;
  private readonly thread: string;
  private readonly trialKey: string;
  private readonly before: StoredAccount | undefined;
  private standing: InForce;
  private account: StoredAccount | undefined;
  private prediction: Prediction | undefined;
  private batch: Batch | undefined;

  constructor(prompt: Prompt, given: Circumstances) {
    const { records, origin, upstream } = given;
    this.prompt = { model: prompt.model, history: prompt.history, headBytes: prompt.headBytes };
    this.given = given;
    this.trialKey = `${prompt.model} ${upstream}`;
    this.root = rootOf(prompt, origin.project, this.trialKey);
    this.thread = `${origin.session} ${origin.agent ?? ''}`;
    this.before = records.conversations.accountOf(this.root, this.thread);
    if (prompt.history.uses.some(({ expands, turn }) => expands && turn === prompt.history.turns)) this.checkExpands();
    this.standing = this.load(false);
  }

  get isStopped(): boolean {
    return isStopped(this.trial, this.given.now);
  }

  /** Whether a result is being sent for the first time, as far as we know. */
  isNew(use: ToolUse): boolean {
    return use.turn === this.prompt.history.turns && use.resultAt >= (this.before?.lastBytes ?? 0) && !this.isCut(use);
  }

  /** Stores replacements for new results, so that every later request has them too. */
  replaceAtFirstSight(cuts: StoredCut[]): void {
    if (cuts.length > 0) this.store({ settled: 0, cuts }, false);
  }

  /** Decides, and stores the decision. `undefined` forwards the request as it came. */
  edit(prompt: Prompt): Rewritten | undefined {
    const { records, store, origin, upstream, terms, now } = this.given;
    const { history, model } = this.prompt;
    const trial = admitted(this.trial, { model, upstream, root: this.root }, now);
    this.isWaiting = !trial && this.standing.cuts.size === 0;
    if (this.isWaiting) return this.observe();
    const taken = this.rule(this.standing, trial ? terms : holding(terms), this.before);
    this.account = this.accountAfter(taken, { saved: taken.account.saved });
    if (now - (this.before?.lastAt ?? now) > RENEW_AFTER_MS) renewOriginals(store(), origin, prompt, this.standing);
    if (trial && taken.batch) {
      this.batch = taken.batch;
      records.trials.save(this.trialKey, { ...trial, at: now });
      const cuts = archiveCuts(store(), origin, prompt, taken.batch.cuts);
      this.store(
        { settled: taken.batch.settled, cuts, clear: terms.bound ? this.clearing(prompt, taken.batch) : undefined },
        false,
      );
      // Saved before the answer: if none comes, the next request must neither forget the rewrite nor expect a cache hit.
      records.conversations.saveAccount(this.root, this.thread, this.account);
    }
    if (this.standing.cuts.size === 0 && !this.standing.clear) return undefined;
    const rewritten = prompt.rewrite(editsOf(history, this.standing, !!this.batch || !this.before?.lastTokens));
    this.prediction = this.predict(taken);
    return rewritten;
  }

  /** Decides as if it were editing, and keeps the decision apart. */
  observe(): undefined {
    const before = this.before && { ...this.before, saved: this.before.wouldSave };
    const taken = this.rule(this.load(true), this.given.terms, before);
    this.account = this.accountAfter(taken, { wouldSave: taken.account.saved });
    this.standing = inForce(this.prompt.history, []);
    if (!taken.batch) return undefined;
    const cuts = taken.batch.cuts.map(({ use: _use, overdue: _overdue, ...cut }) => cut);
    this.store({ settled: taken.batch.settled, cuts }, true);
    return undefined;
  }

  /** The upstream refused the edited request, and took the original. */
  refused(detail: string): void {
    const { upstream, now } = this.given;
    const trial = this.trial ?? admitted(undefined, { model: this.prompt.model, upstream, root: this.root }, now);
    if (trial) this.judge(trial, { is: 'fault', detail: `the upstream refused our edit: ${detail}` });
    this.prediction = undefined;
    this.standing = inForce(this.prompt.history, []);
    if (this.account) this.account.saved = this.before?.saved ?? 0;
  }

  /** Compares the bill of a complete answer with the prediction, and brings the account up to date. */
  settle(usage: Usage, cleared: number | undefined, tokenUsd: number | undefined): Savings | undefined {
    const { records, terms } = this.given;
    const { account, prediction, before } = this;
    if (!account) return undefined;
    const tokens = contextOf(usage);
    const removed = removedBy(this.standing.cuts.values());
    const bytesPerToken = Math.max(1, this.prompt.history.bytes - removed) / Math.max(1, tokens);
    const finding = prediction && compared(prediction, usage, cleared);
    // What the cache did not deliver is put on our account, even if the miss was chance.
    const missed =
      finding && finding.is !== 'agreement' ? Math.max(0, (prediction.cacheRead ?? 0) - usage.cacheRead) : 0;
    if (finding?.is === 'fault') account.saved = before?.saved ?? 0;
    const loss = missed * bytesPerToken * (terms.write - terms.read);
    const saved = (account.saved - (before?.saved ?? 0) - loss) / bytesPerToken;
    // A batch that lost its prefix was dearer than planned, so the next one has less to stake.
    if (this.batch) account.saved -= loss;
    records.conversations.saveAccount(this.root, this.thread, { ...account, lastTokens: tokens });

    const trial = prediction && this.trial;
    if (trial && trial.phase !== 'stopped') {
      const undoing = terms.bound && !cleared ? 0 : (this.editedBytes * (terms.write - terms.read)) / bytesPerToken;
      this.judge({ ...trial, net: trial.net + saved, tokenUsd }, finding, undoing);
    }
    return { saved, wouldSave: (account.wouldSave - (before?.wouldSave ?? 0)) / bytesPerToken };
  }

  /** How much of the history is left out of this request, by this batch and earlier ones. */
  get removedBytes(): number {
    return removedBy(this.standing.cuts.values());
  }

  private rule(standing: InForce, terms: Terms, account: StoredAccount | undefined): Step {
    const question = { history: this.prompt.history, standing, terms, now: this.given.now, account };
    this.ruling = { question, answer: ask(question) };
    return this.ruling.answer;
  }

  private get trial(): Trial | undefined {
    return this.given.records.trials.find(this.trialKey);
  }

  /** How much of the prompt would be written again if the edits were withdrawn. */
  private get editedBytes(): number {
    const { uses, bytes } = this.prompt.history;
    return bytes - (uses[0]?.callAt ?? bytes);
  }

  private isCut({ call }: ToolUse): boolean {
    return this.standing.cuts.has(`result ${call.id}`);
  }

  private load(observed: boolean): InForce {
    return inForce(this.prompt.history, this.given.records.conversations.batchesOf(this.root, observed));
  }

  private store(batch: Omit<StoredBatch, 'since'>, observed: boolean): void {
    const since = (this.prompt.history.uses.at(-1) as ToolUse).call.id;
    this.given.records.conversations.addBatch(this.root, observed, this.trialKey, { since, ...batch });
    if (!observed) this.standing = this.load(false);
  }

  private accountAfter({ account }: Step, change: Partial<StoredAccount>): StoredAccount {
    const { saved = 0, wouldSave = 0 } = this.before ?? {};
    return { ...account, saved, wouldSave, headBytes: this.prompt.headBytes, ...change };
  }

  /** Names are only ever added, since taking one away would change what is already cleared. */
  private clearing(prompt: Prompt, { cuts }: Batch): StoredBatch['clear'] {
    const { excludeTools = [], inputsOf = [] } = this.standing.clear ?? {};
    const withInput = cuts.filter(({ part }) => part === 'input').map(({ use }) => use.call.name);
    const expand = prompt.offered('expand') ?? [];
    return {
      excludeTools: [...new Set([excludeTools, expand, sparedTools(this.prompt.history)].flat())],
      inputsOf: [...new Set([...inputsOf, ...withInput])],
    };
  }

  private predict({ cold, batch }: Step): Prediction {
    const { history, headBytes } = this.prompt;
    const { terms, now } = this.given;
    const { before } = this;
    const known = { clears: !!this.standing.clear, uncached: terms.lifetimeMs === 0, tolerance: 0.9 };
    const undisturbed = before?.headBytes === headBytes && before.lastBytes <= history.bytes;
    if (cold || !undisturbed || !before.lastTokens || now - before.lastAt > SURELY_WARM_MS) return known;
    if (!batch) return { ...known, cacheRead: before.lastTokens };
    const sentBefore = before.lastBytes - removedBy(this.standing.cuts.values()) + removedBy(batch.cuts);
    return { ...known, cacheRead: (before.lastTokens * batch.keptBytes) / sentBefore, tolerance: 0.6 };
  }

  private checkExpands(): void {
    const { trial } = this;
    if (!trial || trial.phase === 'stopped') return;
    const detail = excessOfExpands(this.given.store(), trial.model, trial.startedAt);
    const { write, read } = this.given.terms;
    if (detail) this.judge(trial, { is: 'fault', detail }, (this.editedBytes * (write - read)) / BYTES_PER_TOKEN);
  }

  private judge(trial: Trial, finding: Finding | undefined, undoing = 0): void {
    const { records, now } = this.given;
    const next = finding ? judged(trial, finding, now) : { ...trial, at: now };
    if (next.phase === 'stopped') {
      next.net -= undoing;
      records.conversations.withdrawBatches(this.trialKey);
    }
    records.trials.save(this.trialKey, next);
  }
}

/** Terms under which what was decided stands, and nothing more is old enough to go. */
function holding(terms: Terms): Terms {
  return { ...terms, rules: { ...terms.rules, minBytes: Number.MAX_SAFE_INTEGER } };
}

/** Forks and resumed sessions share their first tool use. Its text counts too, since some models number their ids from 0. */
function rootOf(prompt: Prompt, project: string, trialKey: string): string {
  const first = prompt.history.uses[0] as ToolUse;
  const parts = [project, trialKey, first.call.id, prompt.original(first, 'input'), prompt.original(first, 'result')];
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url').slice(0, 22);
}
