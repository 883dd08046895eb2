import { contextOf, costOf } from '../../../core/prices/usage.ts';
import type { Calibrated } from '../context/calibration.ts';
import { carrier } from '../context/carried.ts';
import { billedRequests, type Conversation, type Part, sessionKey } from '../context/conversation.ts';
import { readHistory } from '../context/history.ts';
import { type Weigh, weigher } from '../context/weights.ts';
import { subscriptionTest } from '../sources/requests.ts';
import type { Scope } from '../sources/scope.ts';
import { ratio, sum } from '../statistics.ts';
import { type Contender, Contenders, type Pack } from './contenders.ts';
import { likelyFetched, Playback } from './playback.ts';
import { type Saving, savingOf, type Verdict, verdictOn } from './saving.ts';
import { simulate } from './simulate.ts';

export type Judged = Saving & { name: string; verdict: Verdict };

/** Something whose saving a transcript cannot show. `inputShare` is its size, not a saving. */
export interface Unmeasured {
  name: string;
  verdict: 'unmeasured';
  reason: string;
  results?: number;
  bytes: number;
  inputShare: number;
  /** For a pack: what its tool schemas and text would add to the bill. */
  addedCostShare?: number;
}

export interface Replay {
  billed: { sessions: number; requests: number; input: number; costUsd: number; subscription: boolean };
  unpricedModels: string[];
  saved: Saving & { assumes: string };
  packs: (Judged & { killNumber: number; standingBytes: number })[];
  features: (Judged & { pack: string; whatIf: boolean })[];
  unmeasured: Unmeasured[];
  /** With every feature off, the cache model's cost beside the billed one. */
  modelCheck: { billedUsd: number; modelledUsd: number; error: number; savedWithFeaturesOff: number };
  calibration: Calibrated[];
  /** Errors of features, with how often each came. Those results count as unchanged. */
  faults: Record<string, number>;
}

/** Runs the packs' features over the scope's transcripts, and prices what the model would then have read. */
export async function replay(scope: Scope, packs: readonly Pack[]): Promise<Replay> {
  using contenders = await Contenders.of(scope.context, packs);
  const playback = new Playback(contenders.lanes);
  const { conversations, calibration } = await readHistory(scope, { watch: (...args) => playback.watch(...args) });
  scope.context.progress.start('Pricing');
  const requests = billedRequests(conversations);
  const weigh = weigher(scope.prices, requests);
  const meter = { calibration, weigh };
  const asItWas = conversations.map((conversation) => ({ conversation, before: simulate(conversation, {}, meter) }));
  const price = ({ lane, policies, standingBytes }: Contender): Saving =>
    savingOf(
      asItWas.map(({ conversation, before }) => {
        const after = simulate(conversation, { changes: lane.changes, policies, standingBytes }, meter);
        const fetched = [...likelyFetched(playback.needs.get(conversation) ?? [], lane, after.clearedAt)];
        const wasBilled = (part: Part): boolean =>
          conversation.turns[after.clearedAt.get(part) ?? part.from]?.billed === true;
        return { conversation, before, after, likelyFetched: fetched.filter(wasBilled).length };
      }),
    );

  const input = sum(requests, ({ usage }) => contextOf(usage));
  const costUsd = sum(requests, (request) => scope.prices.costOf(request) ?? 0);
  const billedWeight = sum(requests, (request) => costOf(request.usage, weigh(request).rates));
  const { together } = contenders;
  const report: Replay = {
    billed: {
      sessions: new Set(conversations.map(({ thread }) => sessionKey(thread))).size,
      requests: requests.length,
      input,
      costUsd,
      subscription: requests.some(subscriptionTest(scope)),
    },
    unpricedModels: [...new Set(requests.filter((request) => !weigh(request).priced).map(({ model }) => model))],
    saved: { ...price(together), assumes: 'Nothing is fetched back, and the agent acts as it did.' },
    packs: [],
    features: [],
    unmeasured: outOfReach(conversations, together.lane.unreached, weigh, input),
    modelCheck: {
      billedUsd: costUsd,
      modelledUsd: sum(asItWas, ({ before }) => before.costUsd),
      error: ratio(sum(asItWas, ({ before }) => before.cost) - billedWeight, billedWeight),
      savedWithFeaturesOff: price(contenders.none).costShare,
    },
    calibration: calibration.models,
    faults: Object.fromEntries(together.lane.faults),
  };

  for (const { manifest, whole, features } of contenders.packs) {
    const { name, killNumber } = manifest;
    const saving = price(whole);
    const { standingBytes } = whole;
    const limit = killNumber?.costShare;
    if (limit === undefined) {
      const reason =
        `it changes what the agent does, which no transcript shows. ${killNumber?.description ?? ''}`.trim();
      const size = {
        bytes: standingBytes,
        inputShare: Math.abs(saving.inputShare),
        addedCostShare: Math.abs(saving.costShare),
      };
      report.unmeasured.push({ name, verdict: 'unmeasured', reason, ...size });
      continue;
    }
    report.packs.push({ name, ...saving, verdict: verdictOn(saving, limit), killNumber: limit, standingBytes });
    for (const { name: feature, whatIf, alone } of features) {
      // Only a feature that leaves something out needs the pack's tools.
      const needsTools =
        alone.policies.length > 0 || alone.lane.changes.values().some((change) => change.originalBytes);
      const own = price(needsTools ? alone : { ...alone, standingBytes: 0 });
      report.features.push({ name: feature, pack: name, whatIf, ...own, verdict: verdictOn(own, limit) });
    }
  }
  scope.context.progress.stop();
  return report;
}

function outOfReach(
  conversations: Conversation[],
  reasons: Map<Part, string>,
  weigh: Weigh,
  input: number,
): Unmeasured[] {
  const results = conversations.flatMap((conversation) => {
    const carry = carrier(conversation, weigh);
    return conversation.parts.flatMap((part) => {
      const reason = reasons.get(part);
      return reason && conversation.turns[part.from]?.billed ? { reason, bytes: part.bytes, ...carry(part) } : [];
    });
  });
  return [...Map.groupBy(results, ({ reason }) => reason)]
    .map(
      ([reason, own]): Unmeasured => ({
        name: 'results out of reach',
        verdict: 'unmeasured',
        reason,
        results: own.length,
        bytes: sum(own, ({ bytes }) => bytes),
        inputShare: ratio(
          sum(own, ({ tokenTurns }) => tokenTurns),
          input,
        ),
      }),
    )
    .sort((a, b) => b.inputShare - a.inputShare);
}
