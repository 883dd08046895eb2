import type { AgentEvent } from './events.ts';

export type Decision =
  /** Change nothing, and ask the next feature. */
  | { action: 'continue'; reason: string }
  /** The model gets `text`, with a notice that says what was `omitted`. Later features see `text`. */
  | { action: 'replace'; reason: string; text: string; omitted: string }
  /** The event is none of our business: nothing is changed or recorded, and no later feature runs. */
  | { action: 'skip'; reason: string }
  /** What has been decided so far stands, and no later feature runs. */
  | { action: 'terminate'; reason: string };

export interface Feature {
  pack: string;
  name: string;
  /** Lower runs first. */
  order: number;
  /** `undefined` means that the feature does not deal with this kind of event. */
  decide(event: AgentEvent): Decision | undefined | Promise<Decision | undefined>;
}
