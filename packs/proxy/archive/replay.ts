import { hosts } from '../../../core/hosts/registry.ts';
import type { HistoryDecider, HistoryPart, HistoryPolicy, HistoryRequest } from '../../../core/packs/replay.ts';
import { asksToExpand } from '../../../core/wires/calls.ts';
import type { History, ToolUse } from '../../../core/wires/history.ts';
import { bindsHistory } from '../../../core/wires/models.ts';
import { cachingOf } from '../../../core/wires/openai/prompt.ts';
import { type Cut, keyOf, type Rules } from './cuts.ts';
import { type Account, step } from './policy.ts';
import { termsOf } from './terms.ts';

type Parts = { input: HistoryPart; result: HistoryPart };

/** The shipped money rule, fed from transcripts. `bound` prices every model as bound, or as not. */
export function archivePolicy(feature: string, rules: Rules, bound?: boolean): HistoryPolicy {
  return {
    feature,
    whatIf: bound !== undefined,
    begin: ({ host }) => (hosts[host]?.routing ? decider(rules, bound) : undefined),
  };
}

function decider(rules: Rules, forced: boolean | undefined): HistoryDecider {
  /** Replay shows parts as they stand after our edits. A client goes on sending them whole. */
  const whole = new WeakMap<HistoryPart, number>();
  let first: { part: HistoryPart | undefined; turn: number } = { part: undefined, turn: 0 };
  let standing = { settled: 0, cuts: new Map<string, Cut>() };
  let account: Account | undefined;

  return (request) => {
    const { api, model, lifetimeMs, rates, index, parts } = request;
    const bound = forced ?? bindsHistory(model);
    const isAnthropic = api === 'anthropic';
    // As in the daemon, a history that starts with another tool use is another conversation.
    if (parts[0] !== first.part) {
      first = { part: parts[0], turn: request.compacted ? index : first.turn };
      standing = { settled: 0, cuts: new Map() };
      account = undefined;
    }
    if (parts.length === 0 || (forced === undefined && bound && !isAnthropic)) return undefined;

    const { history, partsOf } = historyOf(request, whole, first.turn);
    const caching = isAnthropic ? { lifetimeMs, keepsPrefix: true } : cachingOf(model);
    standing.settled = Math.min(standing.settled, history.uses.length);
    const anchor = history.uses[Math.max(0, standing.settled - 1)];
    const taken = step(history, standing, termsOf(caching, bound, rates, rules), request.at, account);
    account = taken.account;
    if (!taken.batch) return undefined;
    standing.settled = taken.batch.settled;
    for (const cut of taken.batch.cuts) standing.cuts.set(keyOf(cut), cut);
    return {
      clear: taken.batch.cuts.map(({ use, part, left }) => ({
        part: (partsOf.get(use) as Parts)[part],
        stubBytes: left,
      })),
      keepsPrefix: caching.keepsPrefix,
      markedAt: isAnthropic && anchor ? partsOf.get(anchor)?.input : undefined,
    };
  };
}

function historyOf(
  { parts, index, bytesPerToken, contextTokens }: HistoryRequest,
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
      const use = { call, turn: index - firstTurn - part.age, ...places, failed, expands: asksToExpand(call) };
      partsOf.set(use, { input: input.part, result: part });
    }
  }
  const uses = [...partsOf.keys()].sort((a, b) => a.callAt - b.callAt);
  return { history: { uses, turns: index - firstTurn, bytes: (contextTokens + removed) * bytesPerToken }, partsOf };
}
