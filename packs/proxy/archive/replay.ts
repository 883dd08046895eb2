import { type Excludes, type Exclusions, excluding } from '../../../core/kernel/exclusions.ts';
import type { HistoryDecider, HistoryPart, HistoryPolicy, HistoryRequest } from '../../../core/session/replay.ts';
import { asksToExpand } from '../../../core/wires/calls.ts';
import type { History, ToolUse } from '../../../core/wires/history.ts';
import { bindsHistory, windowOf } from '../../../core/wires/models.ts';
import { cachingOf } from '../../../core/wires/openai/prompt.ts';
import { hosts } from '../../../hosts/registry.ts';
import { type Cut, keyOf, type Rules, removedBy } from './cuts.ts';
import { type Account, holding, step } from './policy.ts';
import { charged } from './rereads.ts';
import { termsOf } from './terms.ts';
import { admitted, booked, judged, type Trial } from './trial.ts';

type Parts = { input: HistoryPart; result: HistoryPart };

/** The shipped money rule and trial, fed from transcripts. */
export function archivePolicy(rules: Rules, exclusions: () => Exclusions = () => ({ entries: [] })): HistoryPolicy {
  /** By model. Replay takes the provider to bill as predicted, so only a loss stops one. */
  const trials = new Map<string, Trial>();
  let begun = 0;
  return {
    feature: 'archive',
    begin: ({ host }) =>
      hosts[host]?.routing ? decider(rules, excluding(exclusions), trials, String(begun++)) : undefined,
  };
}

function decider(rules: Rules, excludes: Excludes, trials: Map<string, Trial>, root: string): HistoryDecider {
  /** Replay shows parts as they stand after our edits. A client goes on sending them whole. */
  const whole = new WeakMap<HistoryPart, number>();
  const excluded = new Map<string, boolean>();
  let first: { part: HistoryPart | undefined; turn: number } = { part: undefined, turn: 0 };
  let standing = { settled: 0, cuts: new Map<string, Cut>() };
  let account: Account | undefined;

  return (request) => {
    const { api, model, lifetimeMs, rates, index, parts, at: now, bytesPerToken } = request;
    const isAnthropic = api === 'anthropic';
    // As in the daemon, a history that starts with another tool use is another conversation.
    if (parts[0] !== first.part) {
      first = { part: parts[0], turn: request.compacted ? index : first.turn };
      standing = { settled: 0, cuts: new Map() };
      account = undefined;
    }
    if (parts.length === 0 || bindsHistory(model)) return undefined;

    const { history, partsOf } = historyOf(request, whole, first.turn);
    for (const use of history.uses) {
      if (!excluded.has(use.call.id)) excluded.set(use.call.id, excludes(use.call) !== undefined);
      use.excluded = excluded.get(use.call.id);
    }
    const caching = isAnthropic ? { lifetimeMs, keepsPrefix: true } : cachingOf(model);
    const terms = { ...termsOf(caching, rates, rules), window: { tokens: windowOf(model), bytesPerToken } };
    standing.settled = Math.min(standing.settled, history.uses.length);
    const anchor = history.uses[Math.max(0, standing.settled - 1)];
    const trial = admitted(trials.get(model), { model, upstream: '', root }, now);
    const taken = step(history, standing, trial ? terms : holding(terms), now, account);
    const { batch, restore = [] } = taken;
    const before = account?.saved ?? 0;
    const sent = history.bytes - removedBy(standing.cuts.values());
    const reread = standing.cuts.size > 0 ? request.rereadTokens * bytesPerToken : 0;
    account = charged(taken.account, reread, sent, taken.cold, terms);
    if (trial && (batch || standing.cuts.size > 0)) {
      const agreed = judged(trial, { is: 'agreement' }, now);
      trials.set(model, booked(agreed, (account.saved - before) / bytesPerToken, batch?.paysBackIn, now));
    }

    if (!batch && restore.length === 0) return undefined;
    standing.settled = batch?.settled ?? 0;
    for (const cut of restore) standing.cuts.delete(keyOf(cut));
    for (const cut of batch?.cuts ?? []) standing.cuts.set(keyOf(cut), cut);
    const byId = new Map(history.uses.map((use) => [use.call.id, partsOf.get(use) as Parts]));
    const resized = (cut: Cut, stubBytes: number) => ({ part: (byId.get(cut.id) as Parts)[cut.part], stubBytes });
    return {
      // What is given back is replaced by a text of its own size.
      clear: batch
        ? batch.cuts.map((cut) => resized(cut, cut.left))
        : restore.filter(({ id }) => byId.has(id)).map((cut) => resized(cut, cut.bytes)),
      keepsPrefix: batch !== undefined && caching.keepsPrefix,
      markedAt: batch && isAnthropic && anchor ? partsOf.get(anchor)?.input : undefined,
    };
  };
}

function historyOf(
  { parts, index, task, bytesPerToken, contextTokens }: HistoryRequest,
  whole: WeakMap<HistoryPart, number>,
  firstTurn: number,
): { history: History; partsOf: Map<ToolUse, Parts> } {
  const inputs = new Map<string, { part: HistoryPart; at: number; bytes: number }>();
  const partsOf = new Map<ToolUse, Parts>();
  let removed = 0;
  for (const part of parts) {
    const tokens = whole.get(part) ?? part.tokens;
    whole.set(part, tokens);
    const [at, bytes] = [(part.position + removed) * bytesPerToken, tokens * bytesPerToken];
    removed += tokens - part.tokens;
    const { call, failed } = part;
    const input = inputs.get(call.id);
    if (part.kind === 'input') inputs.set(call.id, { part, at, bytes });
    else if (input) {
      const places = { callAt: input.at, inputBytes: input.bytes, resultAt: at, resultBytes: bytes };
      const use = {
        call,
        turn: index - firstTurn - part.age,
        task: input.part.task,
        ...places,
        failed,
        expands: asksToExpand(call),
      };
      partsOf.set(use, { input: input.part, result: part });
    }
  }
  const uses = [...partsOf.keys()].sort((a, b) => a.callAt - b.callAt);
  return {
    history: { uses, turns: index - firstTurn, task, bytes: (contextTokens + removed) * bytesPerToken },
    partsOf,
  };
}
