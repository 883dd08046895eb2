import { type Excludes, type Exclusions, excluding } from '../../../core/kernel/exclusions.ts';
import type { History, ToolUse } from '../../../core/kernel/history.ts';
import type { ReplayDecider, ReplayPart, ReplayPolicy, ReplayRequest } from '../../../core/session/replay.ts';
import { asksToExpand } from '../../../core/wires/calls.ts';
import { bindsHistory, windowOf } from '../../../core/wires/models.ts';
import { cachingOf } from '../../../core/wires/openai/prompt.ts';
import { hosts } from '../../../hosts/registry.ts';
import type { ArchiveRules } from '../settings.ts';
import { applyBatch, type CutsInPlace } from './batches.ts';
import type { Cut } from './cuts.ts';
import { archiveOldResults, FEATURE } from './old-results.ts';
import { type RunningAccount, withoutNewCuts } from './policy.ts';
import { termsOf } from './terms.ts';
import { afterCheck, afterSaving, type ModelTrial, trialFor } from './trial.ts';

type Parts = { input: ReplayPart; result: ReplayPart };

/** The shipped policy and trial, fed from transcripts. */
export function archivePolicy(
  rules: ArchiveRules,
  exclusions: () => Exclusions = () => ({ entries: [] }),
): ReplayPolicy {
  /** By model. Replay takes the provider to bill as predicted, so only a loss stops one. */
  const trials = new Map<string, ModelTrial>();
  let count = 0;
  return {
    feature: FEATURE,
    begin: ({ host }) =>
      hosts[host]?.routing ? decider(rules, excluding(exclusions), trials, String(count++)) : undefined,
  };
}

function decider(
  rules: ArchiveRules,
  excludes: Excludes,
  trials: Map<string, ModelTrial>,
  root: string,
): ReplayDecider {
  /** Replay shows parts as they stand after our edits. A client goes on sending them whole. */
  const whole = new WeakMap<ReplayPart, number>();
  const excluded = new Map<string, boolean>();
  let first: { part: ReplayPart | undefined; turn: number } = { part: undefined, turn: 0 };
  let inPlace: CutsInPlace = { settled: 0, cuts: new Map() };
  let account: RunningAccount | undefined;

  return (request) => {
    const { api, model, lifetimeMs, rates, index, parts, at: now, bytesPerToken } = request;
    const isAnthropic = api === 'anthropic';
    // As in the daemon, a history that starts with another tool use is another conversation.
    if (parts[0] !== first.part) {
      first = { part: parts[0], turn: request.compacted ? index : first.turn };
      inPlace = { settled: 0, cuts: new Map() };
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
    inPlace.settled = Math.min(inPlace.settled, history.uses.length);
    const anchor = history.uses[Math.max(0, inPlace.settled - 1)];
    const trial = trialFor(trials.get(model), { model, upstream: '', root }, now);
    const before = account?.saved ?? 0;
    const isEdited = inPlace.cuts.size > 0;
    const taken = archiveOldResults(
      { origin: { host: '', session: root, project: '' }, history, original: () => '' },
      { history, inPlace, terms: trial ? terms : withoutNewCuts(terms), now, account },
      { rereadBytes: isEdited ? request.rereadTokens * bytesPerToken : 0 },
    );
    const { batch, restore = [] } = taken.decision;
    account = taken.account;
    if (trial && (batch || isEdited)) {
      const agreed = afterCheck(trial, { is: 'agreement' }, now);
      trials.set(model, afterSaving(agreed, (account.saved - before) / bytesPerToken, batch?.paysBackIn, now));
    }

    if (!taken.batch) return undefined;
    applyBatch(inPlace, taken.batch);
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
  { parts, index, task, bytesPerToken, contextTokens }: ReplayRequest,
  whole: WeakMap<ReplayPart, number>,
  firstTurn: number,
): { history: History; partsOf: Map<ToolUse, Parts> } {
  const inputs = new Map<string, { part: ReplayPart; at: number; bytes: number }>();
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
