import { Reservations } from '../kernel/budget.ts';
import { dispatch, type Outcome } from '../kernel/dispatch.ts';
import type { AgentEvent, ToolCall } from '../kernel/events.ts';
import type { Decision, Feature } from '../kernel/feature.ts';
import { callOf } from '../wires/calls.ts';
import { spanOf } from '../wires/json/span.ts';
import { checkAnswer, wordsFor } from './answers.ts';
import type { CallStep, Envelope } from './envelope.ts';
import type { AfterAnswer, BeforeAnswer, Filter, Hook, Result } from './hooks.ts';
import { checkTopLevel } from './input.ts';
import { type Archive, keepIn } from './originals.ts';
import { type Delivered, deliveredOf, shorteningFeatures, shorteningSteps } from './shortening.ts';
import type { Call, CallScope, Tool } from './tool.ts';

const ORIGIN = { host: 'library', session: '', project: '' };
/** A longer delay would make a timer fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Rules {
  hooks: readonly Hook[];
  filter: Filter | undefined;
  archive: Archive;
  maxBytes: number;
  timeoutMs: number;
}

/** One call on its way. Its hooks, the filter and the bound are features of the kernel's dispatch. */
export class Flight {
  terminate = false;
  private call: Call;
  private error: unknown;
  private status: Envelope['status'] = 'ok';
  private readonly steps: CallStep[] = [];
  private readonly reservations = new Reservations();
  private readonly rules: Rules;
  private readonly scope: CallScope;

  constructor(call: Call, rules: Rules, scope: Omit<CallScope, 'reserve'>) {
    this.call = call;
    this.rules = rules;
    this.scope = { ...scope, reserve: this.reservations.reserve };
  }

  /** `find` throws if there is no such tool. */
  async run(find: () => Tool<unknown>): Promise<Envelope> {
    let delivered: Delivered;
    {
      using _released = this.reservations;
      let tool: Tool<unknown> | undefined;
      let text: string;
      try {
        tool = find();
        text = (await this.before(tool)) ?? (await this.execute(tool));
      } catch (error) {
        text = this.fail(error, wordsFor(error));
      }
      delivered = await this.after(tool, text.toWellFormed());
    }
    const { call, status, terminate, error, steps } = this;
    const { records: reservations } = this.reservations;
    return { callId: call.id, name: call.name, status, ...delivered, terminate, error, steps, reservations };
  }

  /** Returns what the model reads if the tool is not to run. */
  private async before(tool: Tool<unknown>): Promise<string | undefined> {
    const { signal } = this.scope;
    const features = this.rules.hooks.flatMap((hook, order) =>
      hook.before ? this.feature(hook.name, order, 'tool-call', () => this.askBefore(hook)) : [],
    );
    const { refusal } = await this.dispatch(
      { type: 'tool-call', origin: ORIGIN, call: this.described(tool) },
      features,
    );
    const text = signal.aborted ? 'Not run: the call was cancelled.' : refusal;
    if (text !== undefined && (signal.aborted || this.status === 'ok')) this.status = 'skipped';
    return text;
  }

  private async askBefore(hook: Hook): Promise<Decision> {
    const { signal } = this.scope;
    try {
      const asked = unlessAborted(signal, async () => hook.before?.(this.call, this.scope));
      const answer = this.noted(hook, 'before', (await asked) ?? undefined);
      const { action, reason = '' } = answer;
      if (answer.action === 'replace') this.call = { ...this.call, input: answer.input };
      if (answer.action === 'continue' || answer.action === 'replace') return { action: 'continue', reason };
      const message = answer.text ?? `Not run: ${action === 'skip' ? 'skipped' : 'stopped'} by ${hook.name}.`;
      return { action: 'refuse', reason, message: String(message) };
    } catch (error) {
      if (signal.aborted) return { action: 'terminate', reason: 'aborted' };
      return { action: 'refuse', reason: 'failed', message: `Not run: ${this.hookFailed(hook, 'before', error)}` };
    }
  }

  private async execute(tool: Tool<unknown>): Promise<string> {
    const input = tool.parse ? await tool.parse(this.call.input) : checkTopLevel(this.call.input, tool.inputSchema);
    const limit = tool.timeoutMs ?? this.rules.timeoutMs;
    const late = new AbortController();
    const expire = (): void => late.abort(new DOMException(`${tool.name} took over ${limit} ms.`, 'TimeoutError'));
    const timer = limit <= MAX_TIMER_MS ? setTimeout(expire, limit) : undefined;
    const signal = AbortSignal.any([this.scope.signal, late.signal]);
    try {
      const value = await unlessAborted(signal, async () => tool.run(input, { ...this.scope, signal }));
      return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
    } finally {
      clearTimeout(timer);
    }
  }

  private async after(tool: Tool<unknown> | undefined, text: string): Promise<Delivered> {
    const { hooks, filter, maxBytes } = this.rules;
    const features = hooks.flatMap((hook, order) =>
      hook.after && this.status !== 'skipped'
        ? this.feature(hook.name, order, 'tool-result', (result) => this.askAfter(hook, result))
        : [],
    );
    const result = { text, failed: this.status !== 'ok' };
    const event = { type: 'tool-result', origin: ORIGIN, call: this.described(tool), result } as const;
    const outcome = await this.dispatch(event, [...features, ...shorteningFeatures(filter, maxBytes)]);
    this.steps.push(...shorteningSteps(outcome));
    return deliveredOf(text, outcome, maxBytes);
  }

  private async askAfter(hook: Hook, { text, failed }: Result): Promise<Decision | undefined> {
    try {
      const given = await hook.after?.(this.call, { text, failed }, this.scope);
      const answer = this.noted(hook, 'after', given ?? undefined);
      if (answer.action !== 'replace') return undefined;
      return { action: 'rewrite', reason: '', text: answer.text.toWellFormed() };
    } catch (error) {
      const withheld = `The tool ran, but its result is withheld: ${this.hookFailed(hook, 'after', error)}`;
      return { action: 'rewrite', reason: '', text: withheld };
    }
  }

  private noted<Answer extends BeforeAnswer | AfterAnswer>(
    hook: Hook,
    phase: CallStep['phase'],
    given?: Answer,
  ): Answer {
    const answer = given ?? ({ action: 'continue' } as Answer);
    checkAnswer(phase, answer);
    this.steps.push({ by: hook.name, phase, action: answer.action, reason: answer.reason ?? '' });
    if (answer.action === 'terminate') this.terminate = true;
    return answer;
  }

  /** The error may quote what the hook was there to hide, so the model is not told it. */
  private hookFailed({ name }: Hook, phase: CallStep['phase'], error: unknown): string {
    this.steps.push({ by: name, phase, action: 'error', reason: wordsFor(error) });
    return this.fail(error, `the hook ${name} failed.`);
  }

  private fail(error: unknown, text: string): string {
    this.error = error;
    this.status = 'error';
    return text;
  }

  private feature(
    name: string,
    order: number,
    type: 'tool-call' | 'tool-result',
    decide: (result: Result) => Promise<Decision | undefined>,
  ): Feature {
    const resultOf = (event: AgentEvent): Result => ('result' in event ? event.result : { text: '', failed: false });
    return { pack: 'hooks', name, order, events: [type], decide: (event) => decide(resultOf(event)) };
  }

  private described(tool: Tool<unknown> | undefined): ToolCall {
    const { id, name, input } = this.call;
    const call = callOf(id, name, typeof input === 'string' ? input : spanOf(input));
    return { ...call, kind: tool?.kind ?? call.kind };
  }

  private dispatch(event: AgentEvent, features: readonly Feature[]): Promise<Outcome> {
    const archive = (text: string): string => keepIn(this.rules.archive, text);
    return dispatch(event, features, { ownsCalls: true, elapsed: () => 0, archive, record() {} });
  }
}

/** Work that ignores the signal goes on, but nobody waits for it. */
function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort, { once: true });
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}
