import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Origin } from '../../../core/kernel/events.ts';
import type { Priceable } from '../../../core/prices/prices.ts';
import type { Rates } from '../../../core/prices/usage.ts';
import { sum } from '../../../core/sum.ts';
import type { ModelReply, Prompt, Wire } from '../../../core/wires/wire.ts';
import { HANDLING } from '../records/requests.ts';
import type { SpendHold } from '../spend/budgets.ts';
import { estimatedFromSize, estimatedUsage } from '../spend/estimate.ts';
import type { EstimatedSavings } from './archiver.ts';
import { billsOf, priceOf } from './bills.ts';
import { type Coding, codingOf, MAX_BODY_BYTES } from './body.ts';
import { type Edited, Editing } from './editing.ts';
import type { Admitted } from './gate.ts';
import { Refusal } from './refusal.ts';
import type { ProxyResources } from './resources.ts';
import { type TurnNotes, traceTurn } from './turn-trace.ts';

/** One request for an answer: its spend limits, its edits and its bill. After a fault of ours it goes on with nothing new left out. */
export class ModelCall implements Disposable {
  /** What was done, or why nothing was. */
  handling = 'not understood';
  warning: string | undefined;
  private readonly resources: ProxyResources;
  private readonly admitted: Admitted;
  private readonly wire: Wire;
  private readonly headers: IncomingHttpHeaders;
  private readonly at: number;
  private readonly origin: Origin;
  private editing: Editing | undefined;
  private isEdited = false;
  private hold: SpendHold | undefined;
  private estimate: Priceable | undefined;
  private readonly turn: TurnNotes = {};

  constructor(resources: ProxyResources, admitted: Admitted, wire: Wire, headers: IncomingHttpHeaders) {
    const { host } = admitted.route;
    const { session = '', agent } = admitted.routing.identify(headers);
    const known = resources.attempt('check the session', () => resources.records.sessions.find({ host, session }));
    this.resources = resources;
    this.admitted = admitted;
    this.wire = wire;
    this.headers = headers;
    this.at = resources.now();
    this.origin = { host, session, agent, project: known?.project ?? '' };
  }

  /** The request to send in place of this one, if any. Throws only a refusal. */
  async prepare(body: Buffer): Promise<Buffer | undefined> {
    const { prompt, coding, bytes } = await this.read(body);
    this.origin.model = prompt?.model;
    this.turn.bytes = prompt?.history.bytes;
    // Outside the `try`: a fault here must not let the request past a limit.
    this.reserve(prompt, bytes);
    try {
      const { handling, rewritten } = await this.edit(prompt);
      this.handling = handling;
      this.isEdited = rewritten !== undefined;
      return coding && rewritten ? await coding.encode(rewritten) : rewritten;
    } catch (error) {
      this.handling = this.failed(error);
      return undefined;
    }
  }

  /** The upstream refused the edited request, and took the original. */
  rejectedUpstream(detail: string): void {
    this.handling = HANDLING.refused;
    this.isEdited = false;
    this.turn.failed = true;
    this.resources.attempt('noting a refusal', () => this.editing?.rejectedUpstream(detail));
  }

  /** An answer that was cut short is billed too, but says nothing about our prediction. */
  settle(reply: ModelReply, { complete, statusCode = 0 }: Pick<IncomingMessage, 'complete' | 'statusCode'>): void {
    const { resources, wire, at, editing } = this;
    const { id, usage, firstRun, prefixChanged } = reply;
    if (prefixChanged) resources.attempt('noting a changed prefix', () => editing?.prefixChanged(this.isEdited));
    // The provider bills an answer whether or not we are told what for.
    if (!usage && statusCode < 300 && this.estimate) this.charge([this.estimate]);
    if (!usage) return;
    const asked = { model: reply.model ?? this.origin.model ?? 'unknown', api: wire.api, at };
    const bills = billsOf({ ...reply, usage }, asked, (request) =>
      resources.attempt('pricing', () => priceOf(resources.prices(), request)),
    );
    const [answer, ...beside] = bills;
    const priced = bills.filter(({ costUsd }) => costUsd !== undefined);
    const costUsd = priced.length > 0 ? sum(priced, (bill) => bill.costUsd) : undefined;
    this.turn.bill = { id, usage, costUsd };
    const check = (): EstimatedSavings | undefined => editing?.archiver?.settle(firstRun ?? usage, answer.tokenUsd);
    const record = (): void => {
      const savings = complete ? resources.attempt('checking a bill', check) : undefined;
      const row = { ...this.origin, saved: 0, wouldSave: 0 };
      resources.records.requests.add({ ...row, ...answer, handling: this.handling, ...savings });
      for (const bill of beside)
        resources.records.requests.add({ ...row, ...bill, handling: 'billed beside an answer' });
    };
    const isRecorded = resources.attempt('recording usage', () => {
      resources.records.atOnce(record);
      return true;
    });
    if (costUsd !== undefined) this.hold?.settle(costUsd);
    const uncounted = bills.filter((bill) => !isRecorded || bill.costUsd === undefined);
    if (uncounted.length > 0) this.charge(uncounted, isRecorded ? costUsd : undefined);
    resources.attempt('crediting edits', () => editing?.archiver?.credit());
  }

  [Symbol.dispose](): void {
    const { resources, origin, handling, hold } = this;
    hold?.[Symbol.dispose]();
    if (resources.home.isOff) return;
    const turn = { ...this.turn, origin, handling, archiver: this.editing?.archiver, hold };
    resources.attempt('tracing a turn', () => traceTurn(resources.sessionIn(origin.project).context, turn));
  }

  private async read(body: Buffer): Promise<{ bytes: number; prompt?: Prompt; coding?: Coding }> {
    try {
      const coding = codingOf(this.headers['content-encoding']);
      const plain = (await coding?.decode(body, { maxOutputLength: MAX_BODY_BYTES })) ?? body;
      return { bytes: plain.length, prompt: this.wire.read(plain), coding };
    } catch (error) {
      this.handling = this.failed(error);
      return { bytes: body.length };
    }
  }

  private async edit(prompt: Prompt | undefined): Promise<Edited> {
    const { resources, admitted, origin, at } = this;
    if (prompt?.history.uses.length) this.editing = new Editing(resources, admitted, origin, prompt, at);
    const { editing } = this;
    const keep = (handling: string): Edited => (prompt && editing?.keep(prompt, handling)) ?? { handling };
    if (resources.home.isOff) return keep('toolkit is off');
    try {
      if (!prompt || !editing) return { handling: prompt ? 'nothing to archive yet' : this.handling };
      const started = performance.now();
      const edited = await editing.decide(prompt, () => this.ratesFor(prompt));
      this.turn.micros = Math.round((performance.now() - started) * 1000);
      return edited;
    } catch (error) {
      return keep(this.failed(error));
    }
  }

  /** Returns the reason to record. */
  private failed(error: unknown): string {
    this.turn.failed = true;
    if (this.editing) this.editing.archiver = undefined;
    this.resources.fault('editing a request', error);
    return 'a fault of ours';
  }

  private ratesFor(prompt: Prompt): Rates | undefined {
    const usage = estimatedUsage(prompt);
    return this.resources.prices().ratesFor({ ...prompt.billing, api: this.wire.api, at: this.at, usage });
  }

  private reserve(prompt: Prompt | undefined, bytes: number): void {
    const { resources, origin, at } = this;
    const usage = prompt ? estimatedUsage(prompt) : estimatedFromSize(bytes);
    this.estimate = { model: '', ...prompt?.billing, api: this.wire.api, at, usage };
    if (resources.home.isOff) return;
    const { hold, refusal, warning } = resources.spending.check(origin, this.estimate);
    this.hold = hold;
    this.turn.refused = refusal !== undefined;
    if (refusal) throw new Refusal('budget', refusal);
    this.warning = warning;
    if (warning) resources.attempt('noting a warning', () => resources.records.sessions.warn(origin, warning));
  }

  /** Counts requests against the limits, where no priced row in the records stands for them. */
  private charge(requests: readonly Priceable[], recordedUsd = 0): void {
    const { resources, origin, at } = this;
    resources.attempt('counting spend', () => {
      const usd = sum(requests, (request) => resources.spending.dollarsFor(request));
      this.hold?.settle(recordedUsd + usd);
      resources.spending.charge({ ...origin, at, usd });
    });
  }
}
