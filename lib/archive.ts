// `toolkit/archive`: the proxy's policy for taking old results out of a conversation, without the proxy.

import { Config } from '../core/config/config.ts';
import { ToolkitError } from '../core/errors.ts';
import type { HistoryPorts } from '../core/kernel/edit-history.ts';
import { byteLength } from '../core/kernel/text.ts';
import type { Rates } from '../core/prices/usage.ts';
import { EXPAND } from '../core/text/expand-page.ts';
import { wireFor } from '../core/wires/registry.ts';
import type { Prompt, Wire } from '../core/wires/wire.ts';
import {
  type ArchiveRules,
  age,
  archiveOldResults,
  cutsInPlace,
  doneAge,
  editsOf,
  inputs,
  minBytes,
  type RunningAccount,
  rulesOf,
  type StoredBatch,
  sentCuts,
  staleAge,
  termsOf,
} from '../packs/proxy/index.ts';
import { type Archive, ArchiveFullError, idOf } from './agent/archive.ts';

const DEFAULT_AGE = 5;
const PATHS = new Map(
  Object.entries({ anthropic: '/messages', openaiChat: '/chat/completions', openaiResponses: '/responses' }),
);

export interface ArchivePolicyOptions {
  api: 'anthropic' | 'openaiChat' | 'openaiResponses';
  /** Gets each original before it is left out. With a dispatcher's, that dispatcher's `expand` brings it back. */
  archive: Archive;
  /** For how many answers of the model a result stays whole. 5 unless given, where the proxy's default is 72. */
  age?: number;
  /** The same once its task is done, and the user has sent the next prompt. 5 unless given. */
  doneAge?: number;
  /** The same for a read of a file that has since been read again, or was edited in a task that is done. 3 unless given. */
  staleAge?: number;
  /** Smaller results and inputs stay. 400 unless given. */
  minBytes?: number;
  /** Whether the inputs of old writes and edits go too. They do unless this is `false`. */
  inputs?: boolean;
  /** The model's prices. Without them, a cache read costs 0.1 of input and a write 1.25. */
  rates?: Rates;
}

export interface Archived<Request> {
  /** What to send. It is the request that was given, if nothing is left out. */
  request: Request;
  /** All that is left out of this request. */
  cuts: { callId: string; part: 'result' | 'input'; bytes: number; archiveId: string }[];
  /** Why more was left out this time, or why not. */
  reason: string;
}

/** For one conversation. It stubs old results in batches, and only when that is worth more than the cache that it costs. */
export class ArchivePolicy {
  readonly #wire: Wire;
  readonly #rules: ArchiveRules;
  readonly #ports: HistoryPorts;
  readonly #rates: Rates | undefined;
  readonly #batches: StoredBatch[] = [];
  #account: RunningAccount | undefined;

  constructor({ api, archive, rates, ...given }: ArchivePolicyOptions) {
    const wire = wireFor(PATHS.get(api) ?? '');
    if (!wire) throw new ToolkitError(`"${api}" is not an API. Use one of ${[...PATHS.keys()].join(', ')}.`);
    if (typeof archive?.set !== 'function')
      throw new ToolkitError("The policy needs an archive, such as a dispatcher's.");
    const values = {
      [age.key]: given.age ?? DEFAULT_AGE,
      [doneAge.key]: given.doneAge,
      [staleAge.key]: given.staleAge,
      [minBytes.key]: given.minBytes,
      [inputs.key]: given.inputs,
    };
    this.#rules = rulesOf(Config.of(values, 'the options of ArchivePolicy'));
    this.#wire = wire;
    this.#ports = {
      idOf,
      recall: () => undefined,
      archive(entries) {
        for (const { id, content } of entries) archive.set(id, String(content));
      },
    };
    this.#rates = rates;
  }

  /** Call it with each request, which holds your whole, unedited history. `now` is when it will be sent. */
  apply<Request extends object>(request: Request, now: number = Date.now()): Archived<Request> {
    const prompt = this.#wire.read(Buffer.from(JSON.stringify(request)));
    if (!prompt) return { request, cuts: [], reason: 'not understood: is the history whole, and each call paired?' };
    if (prompt.bound) return { request, cuts: [], reason: 'an edit would void signed thinking' };
    const { history } = prompt;
    for (const use of history.uses) use.expands ||= use.call.name === EXPAND;
    const terms = termsOf(prompt.caching, this.#rates, this.#rules);
    const question = { history, inPlace: cutsInPlace(history, this.#batches), terms, now, account: this.#account };
    const event = { origin: { host: 'library', session: '', project: '' }, history, original: prompt.original };
    try {
      // Renewed each time, since a conversation can outlive its originals in the caller's archive.
      const { decision, account, batch } = archiveOldResults(event, question, { ports: this.#ports, renews: true });
      this.#account = account;
      if (batch) this.#batches.push(batch);
      return {
        ...this.#edited(request, prompt, batch !== undefined),
        reason: decision.batch?.why ?? decision.held ?? '',
      };
    } catch (error) {
      if (!(error instanceof ArchiveFullError)) throw error;
      return { ...this.#edited(request, prompt, false), reason: error.message };
    }
  }

  #edited<Request>(request: Request, prompt: Prompt, isNewBatch: boolean): Omit<Archived<Request>, 'reason'> {
    const inPlace = cutsInPlace(prompt.history, this.#batches);
    const cuts = sentCuts(prompt.history, inPlace).map(({ use, part, archiveId = '' }) => ({
      callId: use.call.id,
      part,
      bytes: byteLength(prompt.original(use, part)),
      archiveId,
    }));
    if (cuts.length === 0) return { cuts, request };
    return { cuts, request: JSON.parse(prompt.rewrite(editsOf(prompt.history, inPlace, isNewBatch)).toString()) };
  }
}
