// `toolkit/archive`: the proxy's policy for taking old results out of a conversation, without the proxy.

import { Config } from '../core/config/config.ts';
import { ToolkitError } from '../core/errors.ts';
import { byteLength } from '../core/kernel/text.ts';
import type { Rates } from '../core/prices/usage.ts';
import { EXPAND } from '../core/text/expand-page.ts';
import type { ToolUse } from '../core/wires/history.ts';
import { wireFor } from '../core/wires/registry.ts';
import type { Prompt, Wire } from '../core/wires/wire.ts';
import type { Rules } from '../packs/proxy/archive/cuts.ts';
import { type Account, step } from '../packs/proxy/archive/policy.ts';
import { editsOf, inForce, type StoredBatch, type StoredCut } from '../packs/proxy/archive/standing.ts';
import { stubOf } from '../packs/proxy/archive/stub.ts';
import { termsOf } from '../packs/proxy/archive/terms.ts';
import { age, doneAge, inputs, minBytes, rulesOf, staleAge } from '../packs/proxy/settings.ts';
import { type Archive, ArchiveFullError, keepIn } from './agent/archive.ts';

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
  readonly #rules: Rules;
  readonly #archive: Archive;
  readonly #rates: Rates | undefined;
  readonly #batches: StoredBatch[] = [];
  #account: Account | undefined;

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
    this.#archive = archive;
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
    const { batch, held = '', account } = step(history, inForce(history, this.#batches), terms, now, this.#account);
    try {
      if (batch) {
        const cuts = batch.cuts.map((cut): StoredCut => {
          const { use, overdue: _overdue, ...stored } = cut;
          const original = prompt.original(use, cut.part);
          const text = stubOf(cut, original, keepIn(this.#archive, original));
          return { ...stored, text, left: cut.part === 'input' ? cut.left : byteLength(text) };
        });
        this.#batches.push({ since: (history.uses.at(-1) as ToolUse).call.id, settled: batch.settled, cuts });
      }
    } catch (error) {
      if (!(error instanceof ArchiveFullError)) throw error;
      return { ...this.#edited(request, prompt, false), reason: error.message };
    }
    this.#account = account;
    return { ...this.#edited(request, prompt, batch !== undefined), reason: batch?.why ?? held };
  }

  #edited<Request>(request: Request, prompt: Prompt, isNewBatch: boolean): Omit<Archived<Request>, 'reason'> {
    const edits = editsOf(prompt.history, inForce(prompt.history, this.#batches), isNewBatch);
    // Archived anew each time, since a conversation can outlive its originals there.
    const cuts = (edits.replace ?? []).map(({ use, part }) => {
      const original = prompt.original(use, part);
      return { callId: use.call.id, part, bytes: byteLength(original), archiveId: keepIn(this.#archive, original) };
    });
    return { cuts, request: cuts.length > 0 ? JSON.parse(prompt.rewrite(edits).toString()) : request };
  }
}
