import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Origin } from '../../../core/kernel/events.ts';
import { costOf, type Rates, RELATIVE_RATES } from '../../../core/prices/usage.ts';
import type { Prompt, Reply, Rewritten, Wire } from '../../../core/wires/wire.ts';
import { Conversation, type Savings } from '../archive/conversation.ts';
import { termsOf } from '../archive/terms.ts';
import { firstSight } from '../first-sight/dispatch.ts';
import { mode, rulesOf, spendAction } from '../settings.ts';
import { type Hold, limitsFor } from '../spend/budgets.ts';
import { estimatedUsage } from '../spend/estimate.ts';
import { codingOf, MAX_BODY_BYTES } from './body.ts';
import type { Admitted } from './gate.ts';
import { Refusal } from './refusal.ts';
import { type Turn, traceTurn } from './turn-trace.ts';
import type { Workshop } from './workshop.ts';

/** All that the features do to one request for an answer. A fault in any of them forwards it as it came. */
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
  private conversation: Conversation | undefined;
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
    if (this.workshop.home.isOff) return this.untouched('toolkit is off');
    try {
      const coding = codingOf(this.headers['content-encoding']);
      const plain = (await coding?.decode(body, { maxOutputLength: MAX_BODY_BYTES })) ?? body;
      const prompt = this.wire.read(plain);
      this.origin.model = prompt?.model;
      this.turn.bytes = prompt?.history.bytes;
      this.reserve(prompt);
      const started = performance.now();
      const edited = prompt && (await this.edit(prompt));
      this.turn.micros = Math.round((performance.now() - started) * 1000);
      if (!edited) return undefined;
      this.handling = prompt.bound ? 'cleared by the provider' : 'stubbed';
      return coding ? { ...edited, body: await coding.encode(edited.body) } : edited;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      this.turn.failed = true;
      this.conversation = undefined;
      this.workshop.fault('editing a request', error);
      return this.untouched('a fault of ours');
    }
  }

  /** The upstream refused the edited request, and took the original. */
  refused(detail: string): void {
    this.handling = 'edit refused';
    this.turn.failed = true;
    this.workshop.attempt('noting a refusal', () => this.conversation?.refused(detail));
  }

  /** An answer that was cut short is billed too, but says nothing about our prediction. */
  settle(
    { id, model = this.origin.model ?? 'unknown', tier, usage, firstRun, cleared }: Reply,
    complete: boolean,
  ): void {
    const { workshop, wire, at, handling } = this;
    if (!usage) return;
    const rates = workshop.attempt('pricing', () =>
      workshop.prices().ratesFor({ model, tier, api: wire.api, at, usage }),
    );
    const costUsd = rates && costOf(usage, rates);
    const tokenUsd = rates && rates.input / 1e6;
    this.hold?.settle(costUsd ?? 0);
    this.turn.bill = { id, usage, costUsd };
    const weight = costUsd && tokenUsd ? costUsd / tokenUsd : costOf(usage, RELATIVE_RATES) * 1e6;
    const billed = { id: id ?? randomUUID(), at, api: wire.api, model, usage, costUsd, weight, handling };
    const check = (): Savings | undefined => this.conversation?.settle(firstRun ?? usage, cleared, tokenUsd);
    const record = (): void => {
      const savings = complete ? workshop.attempt('checking a bill', check) : undefined;
      workshop.records.requests.add({ ...this.origin, ...billed, saved: 0, wouldSave: 0, ...savings });
    };
    workshop.attempt('recording usage', () => workshop.records.atOnce(record));
  }

  [Symbol.dispose](): void {
    const { workshop, origin, handling, conversation, hold } = this;
    hold?.[Symbol.dispose]();
    if (workshop.home.isOff) return;
    const turn = { ...this.turn, origin, handling, conversation, hold };
    workshop.attempt('tracing a turn', () => traceTurn(workshop.sessionIn(origin.project).context, turn));
  }

  private untouched(why: string): undefined {
    this.handling = why;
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

  private async edit(prompt: Prompt): Promise<Rewritten | undefined> {
    const { workshop, origin, admitted } = this;
    if (prompt.history.uses.length === 0) return this.untouched('nothing to archive yet');
    // The expand tool sees its own project's originals only, so without the project nothing could come back.
    if (!origin.project) return this.untouched('no hook has named its project');
    if (!prompt.offered('expand')) return this.untouched('it has no expand tool');
    if (prompt.bound && !prompt.clearable) return this.untouched('its history can be neither edited nor cleared');

    const session = workshop.sessionIn(origin.project);
    const { config, store } = session.context;
    const rates = this.ratesFor(prompt);
    const conversation = new Conversation(prompt, {
      records: workshop.records,
      store,
      origin,
      upstream: admitted.url.host,
      terms: termsOf(prompt.caching, prompt.bound, rates, rulesOf(config)),
      now: this.at,
    });
    this.conversation = conversation;
    if (config.get(mode) === 'observe' || conversation.isStopped)
      return conversation.observe() ?? this.untouched('observed');
    if (!prompt.bound) {
      const fresh = prompt.history.uses.filter((use) => conversation.isNew(use));
      conversation.replaceAtFirstSight(await firstSight(fresh, { prompt, origin, routing: admitted.routing, session }));
    }
    return conversation.edit(prompt) ?? this.untouched(conversation.isWaiting ? 'observed' : 'nothing to archive yet');
  }
}
