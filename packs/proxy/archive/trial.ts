import { DAY_MS } from '../../../core/time.ts';

// Nothing here has met a live provider, so editing has to earn its place on each model. Pure: a trial in, a trial out.

/** Requests that have to agree with the prediction before other conversations are edited. */
const AGREEMENTS_TO_PROVE = 5;
const MISSES_TO_FAIL = 2;
/** Caches miss by themselves now and then, so a proven model is judged over a window. */
const WINDOW = 10;
const MISSES_IN_WINDOW = 5;
/** After this long in silence, the conversation on trial gives way to another. */
const IDLE_MS = 30 * 60_000;
export const RETRY_DAYS = 7;

export interface Trial {
  model: string;
  upstream: string;
  phase: 'trying' | 'proven' | 'stopped';
  /** The one conversation that is edited while `trying`. */
  root: string;
  startedAt: number;
  at: number;
  /** Whether each of the latest requests agreed. */
  checks: boolean[];
  /** What editing has saved so far, in tokens at the price of uncached input. Negative is what it has cost. */
  net: number;
  /** That price, where it is known. */
  tokenUsd?: number;
  reason?: string;
}

export type Finding =
  | { is: 'agreement' }
  /** The cache was read less than predicted, which can be chance. */
  | { is: 'miss'; detail: string }
  /** The provider did something else than we asked for, or the agent wants too much back. */
  | { is: 'fault'; detail: string };

export function isStopped(trial: Trial | undefined, now: number): boolean {
  return trial?.phase === 'stopped' && now - trial.at < RETRY_DAYS * DAY_MS;
}

/** The trial under which this conversation may be edited further, if it may. */
export function admitted(
  trial: Trial | undefined,
  candidate: Pick<Trial, 'model' | 'upstream' | 'root'>,
  now: number,
): Trial | undefined {
  if (isStopped(trial, now)) return undefined;
  if (!trial || trial.phase === 'stopped') {
    return { ...candidate, phase: 'trying', startedAt: now, at: now, checks: [], net: 0 };
  }
  if (trial.phase === 'proven' || trial.root === candidate.root) return trial;
  return now - trial.at > IDLE_MS ? { ...trial, root: candidate.root, at: now } : undefined;
}

export function judged(trial: Trial, finding: Finding, now: number): Trial {
  const checks = [...trial.checks, finding.is === 'agreement'].slice(-WINDOW);
  const misses = checks.filter((agreed) => !agreed).length;
  const next = { ...trial, checks, at: now };
  if (finding.is === 'agreement') {
    return checks.length - misses >= AGREEMENTS_TO_PROVE ? { ...next, phase: 'proven' } : next;
  }
  if (finding.is === 'fault') return { ...next, phase: 'stopped', reason: finding.detail };
  if (misses < (trial.phase === 'proven' ? MISSES_IN_WINDOW : MISSES_TO_FAIL)) return next;
  const reason = `the cache missed on ${misses} of the last ${checks.length} edited requests (${finding.detail})`;
  return { ...next, phase: 'stopped', reason };
}
