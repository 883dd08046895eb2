import { editHistory, type HistoryPorts, markExcluded } from '../../../core/kernel/edit-history.ts';
import type { Origin } from '../../../core/kernel/events.ts';
import type { ToolUse } from '../../../core/kernel/history.ts';
import type { HistoryEvent } from '../../../core/kernel/history-policy.ts';
import type { Rates } from '../../../core/prices/usage.ts';
import { afterChange, bindsHistory, windowOf } from '../../../core/wires/models.ts';
import type { Edits, Prompt } from '../../../core/wires/wire.ts';
import { hosts } from '../../../hosts/registry.ts';
import { cutsInPlace, editsOf, type StoredBatch } from '../archive/batches.ts';
import { type Cut, removedBy } from '../archive/cuts.ts';
import { type Keys, keysOf } from '../archive/keys.ts';
import { FEATURE } from '../archive/old-results.ts';
import { termsOf } from '../archive/terms.ts';
import { afterCheck, isStopped, newTrial } from '../archive/trial.ts';
import { spareBytes } from '../archive/window.ts';
import { type FirstSightContext, firstSight, originalsOf } from '../first-sight/dispatch.ts';
import { filteredCut } from '../first-sight/sent-results.ts';
import { PACK } from '../name.ts';
import { HANDLING } from '../records/requests.ts';
import { mode, rulesOf } from '../settings.ts';
import { Archiver } from './archiver.ts';
import type { Admitted } from './gate.ts';
import type { ProxyResources } from './resources.ts';

/** What becomes of a request, and what is recorded as the reason. */
export interface Edited {
  handling: string;
  /** Absent if it goes as it came. */
  rewritten?: Buffer;
}

/** The edits of one request that has tool uses. It reads no setting until `decide`, so `keep` works whatever is broken. */
export class Editing {
  archiver: Archiver | undefined;
  private readonly resources: ProxyResources;
  private readonly admitted: Admitted;
  private readonly origin: Origin;
  private readonly at: number;
  private readonly keys: Keys;
  private readonly filtered: Cut[] = [];
  /** The ids of the calls that were filtered in this request. */
  private readonly newlyFiltered: string[] = [];
  /** New results that nothing has been decided for yet. */
  private fresh: ToolUse[] = [];
  /** Stubs that an earlier version sent to a model that binds its reasoning. They are sent again, or it would lose that. */
  private readonly stubbed: StoredBatch[] = [];

  constructor(resources: ProxyResources, admitted: Admitted, origin: Origin, prompt: Prompt, at: number) {
    this.resources = resources;
    this.admitted = admitted;
    this.origin = origin;
    this.at = at;
    this.keys = keysOf(prompt, origin, admitted.url.host);
    // Nothing is replaced where a request without us would be rejected for it.
    if (afterChange(prompt.model) === 'rejects') return;
    resources.attempt('reading what was sent', () => resources.sent.load(prompt));
    ({ filtered: this.filtered, fresh: this.fresh } = resources.sent.recall(prompt));
    if (!prompt.bound) return;
    resources.attempt('reading what was stubbed', () => {
      this.stubbed.push(...resources.records.conversations.batchesOf(this.keys.root, false));
      if (this.stubbed.length > 0) resources.records.conversations.touch(this.keys.root, at);
    });
  }

  /** Leaves out nothing new, and no old result. What the model has only ever read in short stays short. */
  keep(prompt: Prompt, handling: string): Edited {
    return this.finish(
      prompt,
      editsOf(prompt.history, cutsInPlace(prompt.history, this.stubbed, this.filtered), false),
      handling,
    );
  }

  async decide(prompt: Prompt, rates: () => Rates | undefined): Promise<Edited> {
    const { resources, origin, keys, filtered, at: now } = this;
    if (afterChange(prompt.model) === 'rejects') return { handling: 'its history may not be edited' };
    // The expand tool sees its own project's originals only, so without the project nothing could come back.
    if (!origin.project) return this.keep(prompt, 'no hook has named its project');
    if (!prompt.offered('expand')) return this.keep(prompt, 'it has no expand tool');
    const { records } = resources;
    const session = resources.sessionIn(origin.project);
    // Two editors of one history would each rewrite the cache, and spoil the other's reckoning.
    if (hosts[origin.host]?.capabilities.folds && (await session.foldPolicy(origin)))
      return this.keep(prompt, 'the compact pack serves it');
    const { config, store } = session.context;
    const event = { origin, history: prompt.history, original: prompt.original, unconfirmed: true };
    const ports = session.historyPorts(PACK);
    markExcluded(event, ports);
    const observes = config.get(mode) === 'observe';
    resources.attempt('renewing originals', () => this.renewFiltered(prompt, event, ports));
    if (!observes && !isStopped(records.trials.find(keys.trial), now)) await this.filterFresh(prompt);
    const idle = (why: string): string => (filtered.length > 0 ? HANDLING.filtered : why);
    if (prompt.bound) return this.keep(prompt, idle('its history may not be edited'));

    const terms = termsOf(prompt.caching, rates(), rulesOf(config));
    const archiver = new Archiver(prompt, { records, store, keys, filtered, terms, now });
    const edits = observes ? archiver.observe(event) : archiver.edit(event, ports);
    this.archiver = archiver;
    if (!edits) return this.keep(prompt, 'observed');
    if (archiver.removedBytes === 0) return this.keep(prompt, idle('nothing to archive yet'));
    return this.finish(prompt, edits, HANDLING.stubbed);
  }

  /** The upstream refused the edited request and took the original, which is now what the model was last sent. */
  rejectedUpstream(detail: string): void {
    const { resources, origin, newlyFiltered } = this;
    this.stop(`the upstream refused our edit: ${detail}`, true);
    resources.sent.withdraw(this.filtered.map(({ id }) => id));
    if (newlyFiltered.length > 0)
      resources.sessionIn(origin.project).context.store().measurements.retract(origin.session, newlyFiltered);
  }

  /**
   * The provider says that a change to the history voided reasoning. If we thought this model safe to edit, we were wrong,
   * whoever made the change. Its stubs are taken back, which makes earlier reasoning valid again. What was filtered stays.
   */
  prefixChanged(wasEdited: boolean): void {
    const binds = !bindsHistory(this.keys.model);
    const detail = "the provider reported a prefix mismatch, for which it drops the model's reasoning";
    if (wasEdited || binds) this.stop(detail, binds, binds);
  }

  private stop(detail: string, withdraws: boolean, binds?: boolean): void {
    const { keys, at } = this;
    const { trials, conversations } = this.resources.records;
    const known = trials.find(keys.trial);
    if (withdraws) {
      this.archiver?.discard();
      conversations.withdrawBatches(keys.trial);
    } else if (isStopped(known, at)) return;
    const stopped = afterCheck(known ?? newTrial(keys, at), { is: 'fault', detail }, at);
    trials.save(keys.trial, { ...stopped, binds: binds || known?.binds });
  }

  private async filterFresh(prompt: Prompt): Promise<void> {
    const { resources, filtered } = this;
    for (const use of this.fresh) {
      // With the proxy gone, the host sends these results whole, so what they hide must fit the window's spare room.
      if (removedBy(filtered) + use.resultBytes > spareBytes(windowOf(prompt.model))) continue;
      const text = await firstSight(use, this.contextOf(prompt));
      if (text === undefined) continue;
      resources.sent.noteFiltered(prompt, use, text);
      filtered.push(filteredCut(use, text));
      this.newlyFiltered.push(use.call.id);
      this.fresh = this.fresh.filter((other) => other !== use);
    }
  }

  private renewFiltered(prompt: Prompt, event: HistoryEvent, ports: HistoryPorts): void {
    const due = new Map(
      this.filtered
        .filter(({ id }) => this.resources.sent.isDueForRenewal(id, this.at))
        .map(({ id, text = '' }) => [id, text]),
    );
    if (due.size === 0) return;
    const uses = prompt.history.uses.filter(({ call }) => due.has(call.id));
    const renew = uses.flatMap((use) => originalsOf(use, due.get(use.call.id) ?? '', this.contextOf(prompt), ports));
    const { error } = editHistory(
      event,
      { pack: PACK, name: FEATURE, decide: () => ({ reason: 'renewal', renew }) },
      ports,
    );
    if (error) throw error;
  }

  private contextOf(prompt: Prompt): FirstSightContext {
    const { resources, origin, admitted } = this;
    return { prompt, origin, routing: admitted.routing, session: resources.sessionIn(origin.project) };
  }

  private finish(prompt: Prompt, edits: Edits, handling: string): Edited {
    const { resources, fresh } = this;
    resources.attempt('noting what was sent', () => resources.sent.noteWhole(prompt, fresh));
    return { handling, rewritten: edits.replace?.length ? prompt.rewrite(edits) : undefined };
  }
}
