import type { Origin } from '../../core/kernel/events.ts';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import type { TranscriptEvent } from '../../core/transcripts/events.ts';
import type { Conversation, Part } from '../usage/context/conversation.ts';
import type { Watcher } from '../usage/context/history.ts';
import type { Effects, Lane } from './lane.ts';
import { type Quote, QuoteFinder, wordsOf } from './quotes.ts';

/** A notice is looked for in this much of a result's end. */
const NOTICE_LENGTH = 500;

/** A later call quoted a word. `lacking` are the holders from which each lane had cut it. */
export interface Need extends Omit<Quote, 'word'> {
  lacking?: Map<Effects, Part[]>;
}

/** What playing one conversation showed. */
export interface Played {
  /** In the order of the lanes. */
  effects: Effects[];
  needs: Need[];
  /** An installed pack had shortened some of its results, so its requests already carry our tools. */
  wasShortened: boolean;
}

type Stage = readonly { lane: Lane; effects: Effects }[];

/** The words that are left of a result, for each lane that replaced it. */
type Kept = Map<Effects, Set<string>>;

/** Plays conversations to the lanes as a host would, and notes what later calls needed. */
export class Playback {
  private readonly lanes: readonly Lane[];
  private played = 0;

  constructor(lanes: readonly Lane[]) {
    this.lanes = lanes;
  }

  effectsOf(lane: Lane, { effects }: Played): Effects {
    return effects[this.lanes.indexOf(lane)] as Effects;
  }

  watch(conversation: Conversation, start: Part): Watcher<Played> {
    // Two files may hold one session, and a feature must not take the second for a repeat of the first.
    const session = `${conversation.thread.session}#${this.played++}`;
    const stage: Stage = this.lanes.map((lane) => ({ lane, effects: { changes: new Map(), unreached: new Map() } }));
    const finder = new QuoteFinder();
    const needs = new Map<string, Need>();
    const kept = new Map<Part, Kept>();
    const noted: Need[] = [];
    let model: string | undefined;
    let started = false;
    let wasShortened = false;

    const note = (part: Part, text: string): void => {
      needs.clear();
      for (const { word, turn, source, holders } of finder.see(part, text)) {
        const lacking = lackingOf(word, holders, kept);
        // Most of a call's words come from the same results, which need noting only once.
        const key = [source, ...holders].map(({ from, bytes }) => `${from}.${bytes}`).join();
        if (lacking) noted.push({ turn, source, holders, lacking });
        else needs.set(key, { turn, source, holders });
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
        for (const { lane } of stage) lane.forget({ ...conversation.thread, session });
        return { effects: stage.map(({ effects }) => effects), needs: noted, wasShortened };
      },
    };
  }
}

async function begin(stage: Stage, origin: Origin, start: Part): Promise<void> {
  for (const { lane, effects } of stage)
    await lane.tell(
      origin.agent ? { type: 'subagent-start', origin } : { type: 'session-start', origin, source: 'startup' },
      start,
      effects,
    );
}

async function play(stage: Stage, event: TranscriptEvent, origin: Origin, part: Part): Promise<Kept | undefined> {
  let kept: Kept | undefined;
  for (const { lane, effects } of stage) {
    if (event.type === 'result') {
      const text = await lane.deliver(event, origin, part, effects);
      if (text !== undefined) kept = (kept ?? new Map()).set(effects, wordsOf(text));
    } else if (event.type === 'compaction') {
      await lane.tell({ type: 'pre-compact', origin }, part, effects);
      await lane.tell({ type: 'session-start', origin, source: 'compact' }, part, effects);
    } else if (event.type === 'text' && event.role === 'user' && !origin.agent) {
      await lane.tell({ type: 'prompt', origin, text: event.text }, part, effects);
    }
  }
  return kept;
}

function lackingOf(word: string, holders: Part[], kept: Map<Part, Kept>): Need['lacking'] {
  let lacking: Need['lacking'];
  for (const holder of holders) {
    for (const [lane, words] of kept.get(holder) ?? []) {
      if (!words.has(word)) lacking = (lacking ?? new Map()).set(lane, [...(lacking?.get(lane) ?? []), holder]);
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
