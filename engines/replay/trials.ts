import type { Conversation } from '../usage/context/conversation.ts';
import type { Contender, Rules } from './contenders.ts';
import type { Playback, Played } from './playback.ts';
import type { Pricing } from './pricing.ts';
import { type Saving, savingOf, type Trial } from './saving.ts';
import { simulate } from './simulate.ts';

/** A pack's rules remember what they have seen, so the runs with and without re-reads each have their own. */
interface Run {
  contender: Contender;
  plain: Rules;
  rereading: Rules;
  trials: Trial[];
}

/** Such as a pack and its only feature, which are then priced once. */
function isAlike(one: Contender, other: Contender): boolean {
  return (
    one.lane === other.lane && one.standingBytes === other.standingBytes && `${one.editors}` === `${other.editors}`
  );
}

/** Sets contenders against each conversation as it was, under one pricing. */
export class Trials {
  /** What the conversations cost with no pack, on priced models. */
  baselineUsd = 0;
  private readonly runs: Map<Contender, Run>;
  private readonly playback: Playback;
  private readonly pricing: Pricing;

  static async of(contenders: readonly Contender[], playback: Playback, pricing: Pricing): Promise<Trials> {
    const runs = new Map<Contender, Run>();
    for (const contender of contenders) {
      const twin = [...runs.values()].find((run) => isAlike(run.contender, contender));
      runs.set(
        contender,
        twin ?? { contender, plain: await contender.rules(), rereading: await contender.rules(), trials: [] },
      );
    }
    return new Trials(runs, playback, pricing);
  }

  private constructor(runs: Map<Contender, Run>, playback: Playback, pricing: Pricing) {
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
    for (const { contender, plain, rereading, trials } of new Set(this.runs.values())) {
      const { lane, standingBytes, savesByOmitting } = contender;
      const isPaidFor = notes.wasShortened && savesByOmitting;
      const given = { effects: this.playback.effectsOf(lane, notes), standingBytes: isPaidFor ? 0 : standingBytes };
      const after = simulate(conversation, { ...given, ...plain }, this.pricing);
      const netAfter = simulate(conversation, { ...given, ...rereading, needs }, this.pricing);
      trials.push({ thread, before, after, net: { before: netBefore, after: netAfter } });
    }
  }

  savingOf(contender: Contender): Saving {
    return savingOf(this.runs.get(contender)?.trials ?? []);
  }
}
