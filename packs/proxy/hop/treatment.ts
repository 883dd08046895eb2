import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Origin } from '../../../core/kernel/events.ts';
import { costOf, type Rates, RELATIVE_RATES } from '../../../core/prices/usage.ts';
import type { Prompt, Reply, Rewritten, Wire } from '../../../core/wires/wire.ts';
import type { Savings } from '../archive/conversation.ts';
import { HANDLING } from '../records/requests.ts';
import { spendAction } from '../settings.ts';
import { type Hold, limitsFor } from '../spend/budgets.ts';
import { estimatedUsage } from '../spend/estimate.ts';
import { codingOf, MAX_BODY_BYTES } from './body.ts';
import { type Edited, Editing } from './editing.ts';
import type { Admitted } from './gate.ts';
import { Refusal } from './refusal.ts';
import { type Turn, traceTurn } from './turn-trace.ts';
import type { Workshop } from './workshop.ts';

/** All that the features do to one request for an answer. A fault in any of them forwards it with nothing new left out. */
export class Treatment implements Disposable {
  /** What was done, or why nothing was. */
  handling = 'not understood';
  warning: string | undefined;
  private readonly workshop: Workshop;
  private readonly admitted: Admitted;
  private readonly wire: Wire;
  private readonly headers: IncomingHttpHeaders;
  private readonly at: number;
  private readonly origin: Origin;
  private editing: Editing | undefined;
  private isEdited = false;
  private hold: Hold | undefined;
  private readonly turn: Turn = {};

  constructor(workshop: Workshop, admitted: Admitted, wire: Wire, headers: IncomingHttpHeaders) {
    const { host } = admitted.route;
    const { session = '', agent } = admitted.routing.identify(headers);
    const known = workshop.attempt('finding the session', () => workshop.records.sessions.find({ host, session }));
    this.workshop = workshop;
    this.admitted = admitted;
    this.wire = wire;
    this.headers = headers;
    this.at = workshop.now();
    this.origin = { host, session, agent, project: known?.project ?? '' };
  }

  /** The request to send in place of this one, if any. Throws only a refusal. */
  async prepare(body: Buffer): Promise<Rewritten | undefined> {
    try {
      const coding = codingOf(this.headers['content-encoding']);
      const plain = (await coding?.decode(body, { maxOutputLength: MAX_BODY_BYTES })) ?? body;
      const { handling, rewritten } = await this.treat(this.wire.read(plain));
      this.handling = handling;
      this.isEdited = rewritten !== undefined;
      return coding && rewritten ? { ...rewritten, body: await coding.encode(rewritten.body) } : rewritten;
    } catch (error) {
      this.handling = this.failed(error);
      return undefined;
    }
  }

  /** The upstream refused the edited request, and took the original. */
  refused(detail: string): void {
    this.handling = HANDLING.refused;
    this.isEdited = false;
    this.turn.failed = true;
    this.workshop.attempt('noting a refusal', () => this.editing?.refused(detail));
  }

  /** An answer that was cut short is billed too, but says nothing about our prediction. */
  settle(
    { id, model = this.origin.model ?? 'unknown', tier, usage, firstRun, cleared, prefixChanged }: Reply,
    complete: boolean,
  ): void {
    const { workshop, wire, at, editing } = this;
    if (prefixChanged) workshop.attempt('noting a changed prefix', () => editing?.prefixChanged(this.isEdited));
    if (!usage) return;
    if (this.handling === HANDLING.cleared && complete && !cleared) this.handling = HANDLING.ignored;
    const { handling } = this;
    const rates = workshop.attempt('pricing', () =>
      workshop.prices().ratesFor({ model, tier, api: wire.api, at, usage }),
    );
    const costUsd = rates && costOf(usage, rates);
    const tokenUsd = rates && rates.input / 1e6;
    this.hold?.settle(costUsd ?? 0);
    this.turn.bill = { id, usage, costUsd };
    const weight = costUsd && tokenUsd ? costUsd / tokenUsd : costOf(usage, RELATIVE_RATES) * 1e6;
    const billed = { id: id ?? randomUUID(), at, api: wire.api, model, usage, costUsd, weight, handling };
    const check = (): Savings | undefined => editing?.conversation?.settle(firstRun ?? usage, cleared, tokenUsd);
    const record = (): void => {
      const savings = complete ? workshop.attempt('checking a bill', check) : undefined;
      workshop.records.requests.add({ ...this.origin, ...billed, saved: 0, wouldSave: 0, ...savings });
    };
    workshop.attempt('recording usage', () => workshop.records.atOnce(record));
    if (complete) workshop.attempt('crediting edits', () => editing?.conversation?.credit());
  }

  [Symbol.dispose](): void {
    const { workshop, origin, handling, hold } = this;
    hold?.[Symbol.dispose]();
    if (workshop.home.isOff) return;
    const turn = { ...this.turn, origin, handling, conversation: this.editing?.conversation, hold };
    workshop.attempt('tracing a turn', () => traceTurn(workshop.sessionIn(origin.project).context, turn));
  }

  private async treat(prompt: Prompt | undefined): Promise<Edited> {
    const { workshop, admitted, origin, at } = this;
    origin.model = prompt?.model;
    this.turn.bytes = prompt?.history.bytes;
    if (prompt?.history.uses.length) this.editing = new Editing(workshop, admitted, origin, prompt, at);
    const { editing } = this;
    const keep = (handling: string): Edited => (prompt && editing?.keep(prompt, handling)) ?? { handling };
    if (workshop.home.isOff) return keep('toolkit is off');
    try {
      this.reserve(prompt);
      if (!prompt || !editing) return { handling: prompt ? 'nothing to archive yet' : 'not understood' };
      const started = performance.now();
      const edited = await editing.decide(prompt, () => this.ratesFor(prompt));
      this.turn.micros = Math.round((performance.now() - started) * 1000);
      return edited;
    } catch (error) {
      return keep(this.failed(error));
    }
  }

  /** Returns the reason to record. A refusal is no fault, and is thrown on. */
  private failed(error: unknown): string {
    if (error instanceof Refusal) throw error;
    this.turn.failed = true;
    if (this.editing) this.editing.conversation = undefined;
    this.workshop.fault('editing a request', error);
    return 'a fault of ours';
  }

  private ratesFor(prompt: Prompt): Rates | undefined {
    const usage = estimatedUsage(prompt);
    return this.workshop.prices().ratesFor({ ...prompt.billing, api: this.wire.api, at: this.at, usage });
  }

  private reserve(prompt: Prompt | undefined): void {
    const { workshop, origin } = this;
    const { config } = workshop.sessionIn(origin.project).context;
    const limits = limitsFor(config, origin, this.at);
    if (limits.length === 0) return;
    const rates = prompt && this.ratesFor(prompt);
    this.hold = workshop.budgets.reserve(
      limits,
      rates ? costOf(estimatedUsage(prompt), rates) : 0,
      workshop.records.requests,
    );
    const { excess } = this.hold;
    this.turn.refused = Boolean(excess) && config.get(spendAction) === 'refuse';
    if (excess && this.turn.refused) throw new Refusal('budget', excess);
    const unpriced =
      prompt &&
      !rates &&
      `${prompt.billing.model} has no known price, so no spend limit counts it. Add it to the "prices" setting.`;
    this.warning = excess || unpriced || undefined;
    if (this.warning) workshop.records.sessions.warn(origin, this.warning);
  }
}
