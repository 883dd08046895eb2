import type { Origin } from '../../../core/kernel/events.ts';
import type { TranscriptEvent } from '../../../core/transcripts/events.ts';
import type { Conversation, Part } from '../context/conversation.ts';
import type { Watcher } from '../context/history.ts';
import type { Lane } from './lane.ts';
import { QuoteFinder, wordsOf } from './quotes.ts';

/** A later call needed a word that only `holders` had. `lacking` are those from which each lane had cut it. */
export interface Need {
  turn: number;
  holders: Part[];
  lacking?: Map<Lane, Part[]>;
}

/** Plays conversations to the lanes as a host would, and notes what later calls needed. */
export class Playback {
  readonly needs = new Map<Conversation, Need[]>();
  private readonly lanes: readonly Lane[];
  private played = 0;

  constructor(lanes: readonly Lane[]) {
    this.lanes = lanes;
  }

  watch(conversation: Conversation, start: Part): Watcher {
    // Two files may hold one session, and a feature must not take the second for a repeat of the first.
    const session = `${conversation.thread.session}#${this.played++}`;
    const finder = new QuoteFinder();
    const needs = new Map<string, Need>();
    const kept = new Map<Part, Map<Lane, Set<string>>>();
    const noted: Need[] = [];
    this.needs.set(conversation, noted);
    let model: string | undefined;
    let started = false;

    const note = (part: Part, text: string): void => {
      needs.clear();
      for (const { word, turn, holders } of finder.see(part, text)) {
        const lacking = this.lacking(word, holders, kept);
        // Most of a call's words come from the same results, which need noting only once.
        const key = holders.map(({ from, bytes }) => `${from}.${bytes}`).join();
        if (lacking) noted.push({ turn, holders, lacking });
        else needs.set(key, { turn, holders });
      }
      noted.push(...needs.values());
    };

    return async (event, part) => {
      if (event.type === 'request') model = event.model;
      const origin = { ...event.thread, session, model };
      if (!started) await this.begin(origin, start);
      started = true;
      if (!part) return;
      const texts = await this.play(event, origin, part);
      if (texts) kept.set(part, texts);
      if (event.type === 'compaction') {
        finder.forget();
        kept.clear();
      } else note(part, textOf(event));
    };
  }

  private async begin(origin: Origin, start: Part): Promise<void> {
    for (const lane of this.lanes)
      await lane.tell(
        origin.agent ? { type: 'subagent-start', origin } : { type: 'session-start', origin, source: 'startup' },
        start,
      );
  }

  /** Returns the words that are left of a result, for each lane that replaced it. */
  private async play(event: TranscriptEvent, origin: Origin, part: Part): Promise<Map<Lane, Set<string>> | undefined> {
    let kept: Map<Lane, Set<string>> | undefined;
    for (const lane of this.lanes) {
      if (event.type === 'result') {
        const text = await lane.deliver(event, origin, part);
        if (text !== undefined) kept = (kept ?? new Map()).set(lane, wordsOf(text));
      } else if (event.type === 'compaction') {
        await lane.tell({ type: 'pre-compact', origin }, part);
        await lane.tell({ type: 'session-start', origin, source: 'compact' }, part);
      } else if (event.type === 'text' && event.role === 'user' && !origin.agent) {
        await lane.tell({ type: 'prompt', origin, text: event.text }, part);
      }
    }
    return kept;
  }

  private lacking(word: string, holders: Part[], kept: Map<Part, Map<Lane, Set<string>>>): Need['lacking'] {
    let lacking: Need['lacking'];
    for (const holder of holders) {
      for (const [lane, words] of kept.get(holder) ?? []) {
        if (!words.has(word)) lacking = (lacking ?? new Map()).set(lane, [...(lacking?.get(lane) ?? []), holder]);
      }
    }
    return lacking;
  }
}

function textOf(event: TranscriptEvent): string {
  if (event.type === 'result') return event.delivered;
  // In JSON, an escape such as `\n` would run into the word after it.
  if (event.type === 'call') return event.input.replaceAll(/\\[nrt]/g, ' ');
  return event.type === 'text' ? event.text : '';
}

/** The omissions that the agent would likely have fetched back: the latest holder of each word that was out of view. */
export function likelyFetched(needs: readonly Need[], lane: Lane, clearedAt: ReadonlyMap<Part, number>): Set<Part> {
  const fetched = new Set<Part>();
  for (const { turn, holders, lacking } of needs) {
    const isHidden = (part: Part): boolean =>
      !fetched.has(part) &&
      ((clearedAt.get(part) ?? Number.POSITIVE_INFINITY) <= turn || !!lacking?.get(lane)?.includes(part));
    const latest = holders.at(-1);
    if (latest && holders.every(isHidden)) fetched.add(latest);
  }
  return fetched;
}
