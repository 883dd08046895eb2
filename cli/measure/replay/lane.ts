import { createHash } from 'node:crypto';
import { injectBudget } from '../../../core/config/settings.ts';
import { heldTo } from '../../../core/hosts/capabilities.ts';
import { hostNamed } from '../../../core/hosts/registry.ts';
import { dispatch, type Outcome, type Ports } from '../../../core/kernel/dispatch.ts';
import type { AgentEvent, Origin } from '../../../core/kernel/events.ts';
import type { Feature } from '../../../core/kernel/feature.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import type { PackContext } from '../../../core/packs/pack.ts';
import { loadTokenCounter } from '../../../core/tokens/count.ts';
import type { ResultEvent } from '../../../core/transcripts/events.ts';
import type { Part } from '../context/conversation.ts';
import type { Change } from './window.ts';

/** One set of features at work on the transcripts, through the same dispatch as a hook's, with no disk behind it. */
export class Lane {
  readonly changes = new Map<Part, Change>();
  /** Why a feature could not act on a result. */
  readonly unreached = new Map<Part, string>();
  readonly faults = new Map<string, number>();
  private readonly features: readonly Feature[];
  private readonly ports: Ports;

  constructor(features: readonly Feature[], { config }: Pick<PackContext, 'config'>) {
    this.features = features;
    this.ports = {
      // No deadline passes, so that a busy machine gives the same answer.
      elapsed: () => 0,
      deadlineMs: 3_600_000,
      archive: (text) => createHash('sha256').update(text).digest('hex').slice(0, 10),
      record() {},
      injection: () => ({ budget: config.get(injectBudget), loadCounter: loadTokenCounter }),
    };
  }

  /** Context that the features add is charged to `part`. */
  async tell(event: AgentEvent, part: Part): Promise<Outcome> {
    const { capabilities } = hostNamed(event.origin.host);
    if (this.features.length === 0 || !capabilities.events.includes(event.type)) return { rows: [] };
    const held = heldTo(capabilities, event);
    // A filter may pass over a failed command without a word, and its size is still worth knowing.
    if (held.type === 'tool-result' && held.unreachable && held.call.kind === 'shell')
      this.unreached.set(part, held.unreachable);
    const outcome = await dispatch(held, this.features, this.ports);
    if (outcome.context) this.change(part, byteLength(outcome.context));
    for (const { action, feature, reason } of outcome.rows) {
      if (action === 'unreached' && event.type === 'tool-result') this.unreached.set(part, reason);
      if (action === 'error')
        this.faults.set(`${feature}: ${reason}`, (this.faults.get(`${feature}: ${reason}`) ?? 0) + 1);
    }
    return outcome;
  }

  /** Returns what the model would have read in place of the result. */
  async deliver({ call, result, unreachable }: ResultEvent, origin: Origin, part: Part): Promise<string | undefined> {
    const { refusal } = await this.tell({ type: 'tool-call', origin, call }, part);
    const text =
      refusal ?? (await this.tell({ type: 'tool-result', origin, call, result, unreachable }, part)).replacement;
    if (text === undefined) return undefined;
    const originalBytes = byteLength(result.text);
    this.change(part, byteLength(text) - (result.hostBytes ?? originalBytes), originalBytes);
    return text;
  }

  private change(part: Part, bytes: number, originalBytes?: number): void {
    this.changes.set(part, { bytes: bytes + (this.changes.get(part)?.bytes ?? 0), originalBytes });
  }
}
