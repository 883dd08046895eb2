import type { ReservationRecord } from '../../core/kernel/budget.ts';

/** What one hook, the filter or the bound did about a call. */
export interface CallStep {
  by: string;
  phase: 'before' | 'after';
  action: 'continue' | 'replace' | 'skip' | 'terminate' | 'error';
  reason: string;
}

/** The answer to a call. Every call gets one, whatever happens. */
export interface Envelope {
  callId: string;
  name: string;
  /** `skipped`: a hook or an abort kept the tool from running. */
  status: 'ok' | 'error' | 'skipped';
  /** What the model is to read. It is valid Unicode, and never longer than the dispatcher's `maxBytes`. */
  text: string;
  /** The size of the result before it was shortened, in UTF-8. */
  originalBytes: number;
  /** Set if it was shortened. */
  archiveId?: string;
  /** A hook has asked for the loop to end. */
  terminate: boolean;
  /** What was thrown, for `classifyFailure` or a log. */
  error?: unknown;
  steps: CallStep[];
  /** None is still open. */
  reservations: ReservationRecord[];
}
