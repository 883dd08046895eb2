import type { AgentEvent, Origin } from '../../core/kernel/events.ts';
import { noticeIdIn } from '../../core/kernel/notice.ts';
import type { TranscriptEvent } from '../../core/transcripts/events.ts';
import type { ContextPart, Conversation } from '../usage/context/conversation.ts';
import type { ConversationWatcher } from '../usage/context/history.ts';
import type { Effects, FeatureRunner } from './feature-runner.ts';
import type { FoldPlanner, PlansByPricing } from './fold-planner.ts';
import { type Quote, QuoteFinder, withoutEscapes, wordsOf } from './quotes.ts';

/** A notice is looked for in this much of a result's end. */
const NOTICE_LENGTH = 500;

/** A later call quoted a word. `lacking` has, for each runner, the parts from which it had cut that word. */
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
  /** Set where a pack that folds would serve it. */
  folds?: PlansByPricing;
}

/** The words that are left of a result, for each runner that replaced it. */
type Kept = Map<Effects, Set<string>>;

let played = 0;

/** Plays a conversation to the runners as a host would, and notes what later calls needed. */
export function playback(
  runners: readonly FeatureRunner[],
  planner: FoldPlanner | undefined,
  conversation: Conversation,
  start: ContextPart,
): ConversationWatcher<Played> {
  const { thread } = conversation;
  const planning = planner?.watch(conversation);
  // Two files may hold one session, and a feature must not take the second for a repeat of the first.
  const session = `${thread.session}#${played++}`;
  const all = runners.map((runner) => ({ runner, effects: { changes: new Map(), unreached: new Map() } }));
  const notes: Played = { effects: all.map(({ effects }) => effects), needs: [], wasShortened: false };
  const finder = new QuoteFinder();
  const kept = new Map<ContextPart, Kept>();
  let model: string | undefined;
  let hasStarted = false;

  const tell = async (event: AgentEvent, part: ContextPart): Promise<void> => {
    for (const { runner, effects } of all) await runner.tell(event, part, effects);
  };

  const noteQuotes = (quotes: readonly Quote[]): void => {
    const needs = new Map<string, Need>();
    for (const { word, turn, source, foundIn } of quotes) {
      const lacking = lackingOf(word, foundIn, kept);
      // Most of a call's words come from the same results, which need noting only once.
      const key = [source, ...foundIn].map(({ from, bytes }) => `${from}.${bytes}`).join();
      if (lacking) notes.needs.push({ turn, source, foundIn, lacking });
      else needs.set(key, { turn, source, foundIn });
    }
    notes.needs.push(...needs.values());
  };

  return {
    async see(event, part) {
      if (event.type === 'request') model = event.model;
      const origin = { ...event.thread, session, model };
      if (!hasStarted) await tell(startOf(origin), start);
      hasStarted = true;
      if (!part) return;
      notes.wasShortened ||= event.type === 'text' && event.isRebuilt === true;
      if (event.type === 'result') {
        notes.wasShortened ||= noticeIdIn(event.delivered.slice(-NOTICE_LENGTH)) !== undefined;
        for (const { runner, effects } of all) {
          const text = await runner.deliver(event, origin, part, effects);
          if (text !== undefined) kept.set(part, (kept.get(part) ?? new Map()).set(effects, wordsOf(text)));
        }
      } else if (event.type === 'compaction') {
        await tell({ type: 'pre-compact', origin }, part);
        await tell({ type: 'session-start', origin, source: 'compact' }, part);
        finder.forget();
        kept.clear();
      } else if (event.type === 'text' && event.role === 'user' && !origin.agent) {
        await tell({ type: 'prompt', origin, text: event.text }, part);
      }
      const quotes = finder.see(part, textOf(event));
      noteQuotes(quotes);
      planning?.see(event, part, quotes);
    },
    end() {
      for (const runner of runners) runner.forget({ ...thread, session });
      return { ...notes, folds: planning?.end() };
    },
  };
}

function startOf(origin: Origin): AgentEvent {
  return origin.agent ? { type: 'subagent-start', origin } : { type: 'session-start', origin, source: 'startup' };
}

function lackingOf(word: string, foundIn: ContextPart[], kept: Map<ContextPart, Kept>): Need['lacking'] {
  let lacking: Need['lacking'];
  for (const place of foundIn) {
    for (const [effects, words] of kept.get(place) ?? []) {
      if (!words.has(word)) lacking = (lacking ?? new Map()).set(effects, [...(lacking?.get(effects) ?? []), place]);
    }
  }
  return lacking;
}

function textOf(event: TranscriptEvent): string {
  if (event.type === 'result') return event.delivered;
  if (event.type === 'call') return withoutEscapes(event.input);
  return event.type === 'text' ? event.text : '';
}
