import type { AgentEvent, Origin, ToolCall } from './events.ts';
import type { Decision, Feature } from './feature.ts';
import { withNotice } from './notice.ts';
import { byteLength } from './text.ts';

/** Larger results pass untouched. Features cannot be interrupted, so this is what bounds their time. */
export const MAX_RESULT_BYTES = 16 * 1024 * 1024;

const DEADLINE_MS = 2000;
const SAMPLE_ID = '0'.repeat(10);

/** What one feature decided about one event. The bytes are what the model would read before and after it. */
export interface Measurement {
  pack: string;
  feature: string;
  action: Decision['action'] | 'unreached' | 'error';
  reason: string;
  bytesBefore: number;
  bytesAfter: number;
  archiveId?: string;
  micros: number;
}

/** Everything that dispatch needs from outside. Replay passes ports that touch no disk. */
export interface Ports {
  /** Monotonic milliseconds. */
  elapsed(): number;
  /** Stores the original and returns its id. Throwing keeps the result whole. */
  archive(text: string, owner: { pack: string; origin: Origin; call: ToolCall }): string;
  record(event: AgentEvent, rows: readonly Measurement[]): void;
  deadlineMs?: number;
}

export interface Outcome {
  /** What the model reads in place of the result. Absent when the result is to pass unchanged. */
  replacement?: string;
  rows: readonly Measurement[];
}

/** Runs the features on an event. It never throws: on any fault of ours the event passes unchanged. */
export async function dispatch(event: AgentEvent, features: readonly Feature[], ports: Ports): Promise<Outcome> {
  const run = new Run(event, ports);
  for (const feature of features.toSorted((a, b) => a.order - b.order)) {
    const action = await run.ask(feature);
    if (action === 'skip') return { rows: [] };
    if (action === 'terminate') break;
  }
  try {
    if (run.rows.length > 0) ports.record(event, run.rows);
  } catch {
    // A lost row understates the saving. It is no reason to fail the agent's call.
  }
  return { replacement: run.replacement, rows: run.rows };
}

type Verdict = Pick<Measurement, 'action' | 'reason' | 'archiveId'>;

class Run {
  readonly rows: Measurement[] = [];
  replacement: string | undefined;
  private readonly original: AgentEvent;
  private readonly ports: Ports;
  private readonly deadline: number;
  private readonly obstacle: string | undefined;
  private readonly originalBytes: number;
  private current: AgentEvent;
  private omitted: string[] = [];
  private delivered: number;

  constructor(event: AgentEvent, ports: Ports) {
    this.original = event;
    this.current = event;
    this.ports = ports;
    this.deadline = ports.elapsed() + (ports.deadlineMs ?? DEADLINE_MS);
    this.originalBytes = byteLength(event.result.text);
    this.delivered = event.result.hostBytes ?? this.originalBytes;
    this.obstacle = event.unreachable ?? (event.result.text.isWellFormed() ? undefined : 'not valid Unicode');
  }

  async ask(feature: Feature): Promise<Measurement['action'] | undefined> {
    const started = this.ports.elapsed();
    const bytesBefore = this.delivered;
    let verdict: Verdict | undefined;
    try {
      verdict = await this.decide(feature, started);
    } catch (error) {
      verdict = { action: 'error', reason: error instanceof Error ? error.message : String(error) };
    }
    if (!verdict) return undefined;
    const micros = Math.round((this.ports.elapsed() - started) * 1000);
    const { pack, name } = feature;
    this.rows.push({ pack, feature: name, ...verdict, bytesBefore, bytesAfter: this.delivered, micros });
    return verdict.action;
  }

  private async decide(feature: Feature, now: number): Promise<Verdict | undefined> {
    if (this.originalBytes > MAX_RESULT_BYTES) return { action: 'unreached', reason: 'over the size limit' };
    const decision = await within(feature.decide(this.current), this.deadline - now);
    if (decision?.action !== 'replace') return decision;
    if (this.ports.elapsed() > this.deadline) throw new Error('deadline passed');
    if (this.obstacle) return { action: 'unreached', reason: this.obstacle };
    return this.replace(feature, decision);
  }

  private replace({ pack }: Feature, decision: Extract<Decision, { action: 'replace' }>): Verdict {
    const omitted = [...this.omitted, decision.omitted];
    const render = (id: string): string => withNotice(decision.text, omitted.join(', '), id);
    const size = byteLength(render(SAMPLE_ID));
    // Where the host would cut by itself, a better excerpt may be longer than its cut. The row then shows the loss.
    const limit = this.replacement === undefined ? this.originalBytes : this.delivered;
    if (size + (size - byteLength(decision.text)) > limit) {
      return { action: 'continue', reason: 'would not shrink by more than its notice' };
    }
    const { origin, call, result } = this.original;
    const archiveId = this.ports.archive(result.text, { pack, origin, call });
    this.replacement = render(archiveId);
    this.omitted = omitted;
    this.delivered = byteLength(this.replacement);
    this.current = { ...this.original, result: { ...result, text: decision.text } };
    return { action: 'replace', reason: decision.reason, archiveId };
  }
}

function within<T>(answer: T | Promise<T>, ms: number): T | Promise<T> {
  if (!(answer instanceof Promise)) return answer;
  let timer: ReturnType<typeof setTimeout>;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('deadline passed')), Math.max(ms, 0));
  });
  return Promise.race([answer, late]).finally(() => clearTimeout(timer));
}
