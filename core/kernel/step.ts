import type { Decision } from './feature.ts';

/**
 * What one feature did with one event, in sizes, reasons and ids. The bytes are what the model would read before and
 * after it, so what was injected has 0 before.
 */
export interface Step {
  pack: string;
  feature: string;
  /** `silent`: it was asked, and had nothing to say. `unreached`: what it decided could not be done. */
  action: Decision['action'] | 'silent' | 'unreached' | 'error';
  reason: string;
  bytesBefore: number;
  bytesAfter: number;
  archiveId?: string;
  /** The ids of the items that it offered and that got in. */
  injected?: readonly string[];
  /** Offered items that did not get in, or the calls that a model turn left out. */
  omitted?: readonly { id: string; reason: string }[];
  micros: number;
}

/** A step that leaves a row in the measurements. `tool` in that row is the event's type where there is no call. */
export interface Measurement extends Step {
  action: Exclude<Step['action'], 'silent'>;
}

export function isMeasurement(step: Step): step is Measurement {
  return step.action !== 'silent';
}
