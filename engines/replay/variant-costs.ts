import type { Conversation } from '../usage/context/conversation.ts';
import type { Playback, Played } from './playback.ts';
import type { Pricing } from './pricing.ts';
import { type ConversationCosts, type SimulatedSaving, savingOf } from './saving.ts';
import { simulate } from './simulate.ts';
import type { PackRules, Variant } from './variants.ts';

/** A pack's rules remember what they have seen, so the runs with and without re-reads each have their own. */
interface Run {
  variant: Variant;
  plain: PackRules;
  rereading: PackRules;
  costs: ConversationCosts[];
}

/** Such as a pack and its only feature, which are then priced once. */
function isAlike(one: Variant, other: Variant): boolean {
  return (
    one.runner === other.runner && one.standingBytes === other.standingBytes && `${one.editors}` === `${other.editors}`
  );
}

/** Sets variants against each conversation as it was, under one pricing. */
export class VariantCosts {
  /** What the conversations cost with no pack, on priced models. */
  baselineUsd = 0;
  private readonly runs: Map<Variant, Run>;
  private readonly playback: Playback;
  private readonly pricing: Pricing;

  static async of(variants: readonly Variant[], playback: Playback, pricing: Pricing): Promise<VariantCosts> {
    const runs = new Map<Variant, Run>();
    for (const variant of variants) {
      const twin = [...runs.values()].find((run) => isAlike(run.variant, variant));
      runs.set(variant, twin ?? { variant, plain: await variant.rules(), rereading: await variant.rules(), costs: [] });
    }
    return new VariantCosts(runs, playback, pricing);
  }

  private constructor(runs: Map<Variant, Run>, playback: Playback, pricing: Pricing) {
    this.runs = runs;
    this.playback = playback;
    this.pricing = pricing;
  }

  /** Give it the conversations in order of time. */
  add(conversation: Conversation & { notes: Played }): void {
    const { thread, notes } = conversation;
    const { needs } = notes;
    const before = simulate(conversation, {}, this.pricing);
    const netBefore = simulate(conversation, { needs }, this.pricing);
    this.baselineUsd += netBefore.costUsd;
    for (const { variant, plain, rereading, costs } of new Set(this.runs.values())) {
      const { runner, standingBytes, savesByOmitting } = variant;
      const isPaidFor = notes.wasShortened && savesByOmitting;
      const given = { effects: this.playback.effectsOf(runner, notes), standingBytes: isPaidFor ? 0 : standingBytes };
      const after = simulate(conversation, { ...given, ...plain }, this.pricing);
      const netAfter = simulate(conversation, { ...given, ...rereading, needs }, this.pricing);
      costs.push({ thread, before, after, net: { before: netBefore, after: netAfter } });
    }
  }

  savingOf(variant: Variant): SimulatedSaving {
    return savingOf(this.runs.get(variant)?.costs ?? []);
  }
}
