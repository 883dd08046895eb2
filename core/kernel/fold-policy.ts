import { type HistoryPorts, markExcluded } from './edit-history.ts';
import type { Origin } from './events.ts';
import type { ArchiveReader, FoldEvent, HistoryPolicy } from './history-policy.ts';

/**
 * The user has sent a prompt, a subagent has started, or a task has reached its ceiling. Only at a prompt, and in a
 * context that is large enough to be worth reading, are there `messages`. They end in that prompt.
 */
export interface TaskStart extends Omit<FoldEvent, 'trigger' | 'midTask'> {
  cache?: { isWarm: boolean; ttl?: '5m' | '1h' };
  /** The host's own limit, in tokens. */
  compactsAt?: number;
}

export interface FoldTiming {
  /** Fold before the task's first request. */
  now: boolean;
  /** In mid-task, fold once the context has this many tokens. Absent: only where the host would compact. */
  ceiling?: number;
}

/** A pack's part in a host that hands over its whole history. */
export interface FoldPolicy extends HistoryPolicy<FoldEvent> {
  /** `undefined` leaves this conversation to the host. */
  when(start: TaskStart, archive: ArchiveReader): FoldTiming | undefined;
  /** The provider refused the first request after a fold. `origin.model` is the model. */
  refused(origin: Origin): void;
  /** Which of the host's built-in tools wait behind its tool search. Asked before a session's first request. */
  deferredTools(origin: Origin): Promise<readonly string[]>;
}

/** Asks a policy when to fold, unless one of the user's switches covers the whole conversation. */
export function timeFold(start: TaskStart, policy: FoldPolicy, ports: HistoryPorts): FoldTiming | undefined {
  if (ports.exclusions?.(start.origin).all) return undefined;
  markExcluded(start, ports);
  return policy.when(start, ports);
}
