import type { Conversation, Part } from '../context/conversation.ts';
import type { Contender } from './contenders.ts';
import { likelyFetched, type Playback, type Played } from './playback.ts';
import type { Trial } from './saving.ts';
import { type Meter, simulate } from './simulate.ts';

/** Prices a played conversation as it was, and returns the function that sets a contender against that. */
export function trialsOn(
  conversation: Conversation & { notes: Played },
  playback: Playback,
  meter: Meter,
): (contender: Contender) => Trial {
  const { thread, turns, notes } = conversation;
  const before = simulate(conversation, {}, meter).total;
  return ({ lane, policies, standingBytes }) => {
    const effects = playback.effectsOf(lane, notes);
    const { total, clearedAt } = simulate(conversation, { changes: effects.changes, policies, standingBytes }, meter);
    const wasBilled = (part: Part): boolean => turns[clearedAt.get(part) ?? part.from]?.billed === true;
    const fetched = [...likelyFetched(notes.needs, effects, clearedAt)].filter(wasBilled);
    return { thread, before, after: total, likelyFetched: fetched.length };
  };
}
