import { contextOf, costOf } from '../../../core/prices/usage.ts';
import { sum } from '../../../core/sum.ts';
import type { Calibrated } from '../context/calibration.ts';
import { sessionKey } from '../context/conversation.ts';
import { type History, readHistory } from '../context/history.ts';
import { weigher } from '../context/weights.ts';
import { subscriptionTest } from '../sources/requests.ts';
import type { Scope } from '../sources/scope.ts';
import { ratio } from '../statistics.ts';
import { type Contender, Contenders, type Pack } from './contenders.ts';
import { Playback } from './playback.ts';
import { type Saving, savingOf, type Trial, type Verdict, verdictOn } from './saving.ts';
import { trialsOn } from './trials.ts';
import { OutOfReach, type Unmeasured } from './unmeasured.ts';

export type Judged = Saving & { name: string; verdict: Verdict };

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
  return (await replayWithHistory(scope, packs)).report;
}

/** The history that was read for it serves other reports too. */
export async function replayWithHistory(
  scope: Scope,
  packs: readonly Pack[],
): Promise<{ report: Replay; history: History }> {
  using contenders = await Contenders.of(scope.context, packs);
  const playback = new Playback(contenders.lanes);
  const history = await readHistory(scope, { watch: (...args) => playback.watch(...args) });
  const { conversations, requests, calibration } = history;
  scope.context.progress.start('Pricing');
  const weigh = weigher(scope.prices, requests);
  const { together, none } = contenders;
  const entries = contenders.packs.map((pack) => ({
    ...pack,
    features: pack.features.map((feature) => ({ ...feature, alone: withToolsIfNeeded(feature.alone) })),
  }));
  const priced = entries.flatMap(({ whole, features }) => [whole, ...features.map(({ alone }) => alone)]);
  const trials = new Map([together, none, ...priced].map((contender): [Contender, Trial[]] => [contender, []]));
  const outOfReach = new OutOfReach(weigh);
  for (const outline of conversations) {
    const conversation = history.open(outline);
    const trialOf = trialsOn(conversation, playback, { calibration, weigh });
    for (const [contender, own] of trials) own.push(trialOf(contender));
    outOfReach.add(conversation, playback.effectsOf(together.lane, conversation.notes).unreached);
  }
  const price = (contender: Contender): Saving => savingOf(trials.get(contender) ?? []);
  const asItWas = trials.get(none) ?? [];

  const input = sum(requests, ({ usage }) => contextOf(usage));
  const costUsd = sum(requests, (request) => scope.prices.costOf(request) ?? 0);
  const billedWeight = sum(requests, (request) => costOf(request.usage, weigh(request).rates));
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
    unmeasured: outOfReach.list(input),
    modelCheck: {
      billedUsd: costUsd,
      modelledUsd: sum(asItWas, ({ before }) => before.costUsd),
      error: ratio(sum(asItWas, ({ before }) => before.cost) - billedWeight, billedWeight),
      savedWithFeaturesOff: price(none).costShare,
    },
    calibration: calibration.models,
    faults: Object.fromEntries(together.lane.faults),
  };

  for (const { manifest, whole, features } of entries) {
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
      const own = price(alone);
      report.features.push({ name: feature, pack: name, whatIf, ...own, verdict: verdictOn(own, limit) });
    }
  }
  scope.context.progress.stop();
  return { report, history };
}

/** Only a feature that leaves something out needs the pack's tools. */
function withToolsIfNeeded(alone: Contender): Contender {
  return alone.policies.length > 0 || alone.lane.hasOmitted ? alone : { ...alone, standingBytes: 0 };
}
