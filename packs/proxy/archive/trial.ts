import { DAY_MS } from '../../../core/time.ts';

// Editing has not met a live provider, so each model's bills must show that it works. These functions are pure.

/** Requests that have to agree with the prediction before other conversations are edited. */
const AGREEMENTS_TO_PROVE = 5;
const MISSES_TO_FAIL = 2;
/** Caches miss by themselves now and then, so a proven model is checked over its latest requests. */
const RECENT_CHECKS = 10;
const RECENT_MISSES_TO_FAIL = 5;
/** After this long in silence, the conversation on trial gives way to another. */
const IDLE_MS = 30 * 60_000;
/** A batch is given at least this many requests to earn what it cost. */
const LEAST_GRACE = 10;
export const RETRY_DAYS = 7;

export interface ModelTrial {
  model: string;
  upstream: string;
  phase: 'trying' | 'proven' | 'stopped';
  /** The one conversation that is edited while `trying`. */
  root: string;
  startedAt: number;
  at: number;
  /** Whether each of the latest requests agreed. */
  checks: boolean[];
  /** What editing has saved so far, after rewrites and re-reads, in tokens at the price of uncached input. */
  net: number;
  /** For how many more edited requests `net` may be a loss, because a rewrite is still paying back. */
  grace?: number;
  /** That price, where it is known. */
  tokenUsd?: number;
  reason?: string;
  /** The provider said that an edit had voided reasoning. Old results of this model are then left alone for good. */
  binds?: boolean;
}

export type BillCheck =
  | { is: 'agreement' }
  /** The cache was read less than predicted, which can be chance. */
  | { is: 'miss'; detail: string }
  /** The provider turned an edit down, or dropped reasoning for it. */
  | { is: 'fault'; detail: string };

export function isStopped(trial: ModelTrial | undefined, now: number): boolean {
  return trial?.phase === 'stopped' && now - trial.at < RETRY_DAYS * DAY_MS;
}

export function newTrial(
  { model, upstream, root }: Pick<ModelTrial, 'model' | 'upstream' | 'root'>,
  now: number,
): ModelTrial {
  return { model, upstream, root, phase: 'trying', startedAt: now, at: now, checks: [], net: 0 };
}

/** The trial under which this conversation may be edited further, if it may. */
export function trialFor(
  trial: ModelTrial | undefined,
  candidate: Pick<ModelTrial, 'model' | 'upstream' | 'root'>,
  now: number,
): ModelTrial | undefined {
  if (isStopped(trial, now) || trial?.binds) return undefined;
  if (!trial || trial.phase === 'stopped') return newTrial(candidate, now);
  if (trial.phase === 'proven' || trial.root === candidate.root) return trial;
  return now - trial.at > IDLE_MS ? { ...trial, root: candidate.root, at: now } : undefined;
}

/**
 * Adds what one edited request saved, and stops at a loss. `paysBackIn` comes with a new batch. A trial that is already
 * at a loss gets no more time from it, or a run of bad batches would never stop it.
 */
export function afterSaving(trial: ModelTrial, saved: number, paysBackIn: number | undefined, now: number): ModelTrial {
  const granted = paysBackIn !== undefined && trial.net >= 0 ? Math.max(paysBackIn, LEAST_GRACE) : 0;
  const next = {
    ...trial,
    net: trial.net + saved,
    grace: Math.max(granted, (trial.grace ?? LEAST_GRACE) - 1),
    at: now,
  };
  if (next.net >= 0 || next.grace > 0) return next;
  return { ...next, phase: 'stopped', reason: 'its rewrites and re-reads cost more than its edits saved' };
}

export function afterCheck(trial: ModelTrial, check: BillCheck, now: number): ModelTrial {
  const checks = [...trial.checks, check.is === 'agreement'].slice(-RECENT_CHECKS);
  const misses = checks.filter((agreed) => !agreed).length;
  const next = { ...trial, checks, at: now };
  if (check.is === 'agreement') {
    return checks.length - misses >= AGREEMENTS_TO_PROVE ? { ...next, phase: 'proven' } : next;
  }
  if (check.is === 'fault') return { ...next, phase: 'stopped', reason: check.detail };
  if (misses < (trial.phase === 'proven' ? RECENT_MISSES_TO_FAIL : MISSES_TO_FAIL)) return next;
  const reason = `the cache missed on ${misses} of the last ${checks.length} edited requests (${check.detail})`;
  return { ...next, phase: 'stopped', reason };
}
