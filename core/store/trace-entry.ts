import type { ReservationRecord } from '../kernel/budget.ts';
import type { AgentEvent, EventType, Origin } from '../kernel/events.ts';
import type { Decision } from '../kernel/feature.ts';
import type { Step } from '../kernel/step.ts';
import type { Usage } from '../prices/usage.ts';

/** A `turn` is a request to a model. A `cut` is an edit of a history: one old result or input, or a whole fold. */
export type TraceType = EventType | 'turn' | 'cut';

/** One event, and what was done about it: sizes, reasons and ids, never text. */
export interface TraceEntry extends Omit<Origin, 'transcript'> {
  id: number;
  at: number;
  type: TraceType;
  /** The host's id for the call, or the provider's for a turn's answer. Empty where there is none. */
  callId: string;
  /** The tool's name in its host. */
  tool?: string;
  /** In the order in which the features ran. */
  steps: readonly Step[];
  reservations: readonly ReservationRecord[];
  /** Set where the model was given something in place of the original. */
  archiveId?: string;
  /** What a turn was billed. */
  usage?: Usage;
  costUsd?: number;
}

export type NewTraceEntry = Omit<TraceEntry, 'id' | 'at' | 'archiveId'>;

/** The text that belongs to an entry. */
export interface TraceTexts {
  /** What the model read in place of the original. */
  replacement?: string;
  /** The command or path that a `cut` was about. */
  subject?: string;
  context?: string;
  refusal?: string;
  /** Its result's text is empty where the archive has that. */
  event?: AgentEvent;
  /** Whether `trace.keep` was `inputs`. Otherwise the event lacks its call's arguments. */
  whole?: boolean;
  /** The event went to the features of these packs, except those in `without`. */
  packs?: string[];
  without?: string[];
  /** What features answered that read more than a run record holds, by `pack/feature`. */
  answers?: Record<string, Decision>;
  /** The settings that were not at their defaults. */
  settings?: Record<string, unknown>;
  /** What a turn's policies were asked and what they answered, by `pack/feature`. */
  policies?: Record<string, { input: unknown; output: unknown }>;
}
