import type { Origin } from '../../core/kernel/events.ts';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import type { TranscriptEvent } from '../../core/transcripts/events.ts';
import type { ContextPart, Conversation } from '../usage/context/conversation.ts';
import type { ConversationWatcher } from '../usage/context/history.ts';
import type { Effects, FeatureRunner } from './feature-runner.ts';
import { type Quote, QuoteFinder, wordsOf } from './quotes.ts';

/** A notice is looked for in this much of a result's end. */
const NOTICE_LENGTH = 500;

/** A later call quoted a word. `lacking` are the foundIn from which each runner had cut it. */
export interface Need extends Omit<Quote, 'word'> {
  lacking?: Map<Effects, ContextPart[]>;
}

/** What playing one conversation showed. */
export interface Played {
  /** In the order of the runners. */
  effects: Effects[];
  needs: Need[];
  /** An installed pack had shortened some of its results, so its requests already carry our tools. */
  wasShortened: boolean;
}

type Stage = readonly { runner: FeatureRunner; effects: Effects }[];

/** The words that are left of a result, for each runner that replaced it. */
type Kept = Map<Effects, Set<string>>;

/** Plays conversations to the runners as a host would, and notes what later calls needed. */
export class Playback {
  private readonly runners: readonly FeatureRunner[];
  private played = 0;

  constructor(runners: readonly FeatureRunner[]) {
    this.runners = runners;
  }

  effectsOf(runner: FeatureRunner, { effects }: Played): Effects {
    return effects[this.runners.indexOf(runner)] as Effects;
  }

  watch(conversation: Conversation, start: ContextPart): ConversationWatcher<Played> {
    // Two files may hold one session, and a feature must not take the second for a repeat of the first.
    const session = `${conversation.thread.session}#${this.played++}`;
    const stage: Stage = this.runners.map((runner) => ({
      runner,
      effects: { changes: new Map(), unreached: new Map() },
    }));
    const finder = new QuoteFinder();
    const needs = new Map<string, Need>();
    const kept = new Map<ContextPart, Kept>();
    const noted: Need[] = [];
    let model: string | undefined;
    let started = false;
    let wasShortened = false;

    const note = (part: ContextPart, text: string): void => {
      needs.clear();
      for (const { word, turn, source, foundIn } of finder.see(part, text)) {
        const lacking = lackingOf(word, foundIn, kept);
        // Most of a call's words come from the same results, which need noting only once.
        const key = [source, ...foundIn].map(({ from, bytes }) => `${from}.${bytes}`).join();
        if (lacking) noted.push({ turn, source, foundIn, lacking });
        else needs.set(key, { turn, source, foundIn });
      }
      noted.push(...needs.values());
    };

    return {
      async see(event, part) {
        if (event.type === 'request') model = event.model;
        const origin = { ...event.thread, session, model };
        if (!started) await begin(stage, origin, start);
        started = true;
        if (!part) return;
        wasShortened ||= event.type === 'result' && noticeIdIn(event.delivered.slice(-NOTICE_LENGTH)) !== undefined;
        const texts = await play(stage, event, origin, part);
        if (texts) kept.set(part, texts);
        if (event.type === 'compaction') {
          finder.forget();
          kept.clear();
        } else note(part, textOf(event));
      },
      end() {
        for (const { runner } of stage) runner.forget({ ...conversation.thread, session });
        return { effects: stage.map(({ effects }) => effects), needs: noted, wasShortened };
      },
    };
  }
}

async function begin(stage: Stage, origin: Origin, start: ContextPart): Promise<void> {
  for (const { runner, effects } of stage)
    await runner.tell(
      origin.agent ? { type: 'subagent-start', origin } : { type: 'session-start', origin, source: 'startup' },
      start,
      effects,
    );
}

async function play(
  stage: Stage,
  event: TranscriptEvent,
  origin: Origin,
  part: ContextPart,
): Promise<Kept | undefined> {
  let kept: Kept | undefined;
  for (const { runner, effects } of stage) {
    if (event.type === 'result') {
      const text = await runner.deliver(event, origin, part, effects);
      if (text !== undefined) kept = (kept ?? new Map()).set(effects, wordsOf(text));
    } else if (event.type === 'compaction') {
      await runner.tell({ type: 'pre-compact', origin }, part, effects);
      await runner.tell({ type: 'session-start', origin, source: 'compact' }, part, effects);
    } else if (event.type === 'text' && event.role === 'user' && !origin.agent) {
      await runner.tell({ type: 'prompt', origin, text: event.text }, part, effects);
    }
  }
  return kept;
}

function lackingOf(word: string, foundIn: ContextPart[], kept: Map<ContextPart, Kept>): Need['lacking'] {
  let lacking: Need['lacking'];
  for (const place of foundIn) {
    for (const [runner, words] of kept.get(place) ?? []) {
      if (!words.has(word)) lacking = (lacking ?? new Map()).set(runner, [...(lacking?.get(runner) ?? []), place]);
    }
  }
  return lacking;
}

function textOf(event: TranscriptEvent): string {
  if (event.type === 'result') return event.delivered;
  // In JSON, an escape such as `\n` would run into the word after it.
  if (event.type === 'call') return event.input.replaceAll(/\\[nrt]/g, ' ');
  return event.type === 'text' ? event.text : '';
}
