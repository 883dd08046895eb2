// Chooses what a fold leaves in the history.
import { afterChange } from '../../../core/wires/models.ts';
import { stillFailing } from './failures.ts';
import type { Gap } from './gap.ts';
import { lastingExchanges } from './lasting.ts';
import { LIMITS } from './limits.ts';
import { pointedAt } from './pointers.ts';
import { type Exchange, partsIn, type Round, tasksOf } from './rounds.ts';
import { tailOf } from './tail.ts';
import { filesUnderEdit } from './under-edit.ts';

export interface Staying {
  /** The latest rounds. */
  tail: ReadonlySet<Round>;
  /** Rounds that keep their reasoning. */
  reasoned: ReadonlySet<Round>;
  /** Rounds that keep the model's text. */
  spoken: ReadonlySet<Round>;
  whole: ReadonlySet<Exchange>;
  /** These keep both ends of their result. */
  failing: ReadonlySet<Exchange>;
}

export function stayingOf(
  rounds: readonly Round[],
  gaps: ReadonlyMap<Exchange, Gap>,
  { midTask, model = '', room }: { midTask: boolean; model?: string; room: number },
): Staying {
  const moment = midTask ? 'midTask' : 'atPrompt';
  const exchanges = rounds.flatMap((round) => round.exchanges).filter((exchange) => !gaps.has(exchange));
  const reasoned = new Set(midTask && afterChange(model) === 'keeps' ? reasoningOfLoop(rounds) : []);
  const tail = tailOf(rounds, { ...LIMITS.tail[moment], bytes: room * LIMITS.tail[moment].bytes });
  const lasting = new Set(lastingExchanges(exchanges));
  const whole = new Set([...lasting, ...[...tail, ...reasoned].flatMap((round) => round.exchanges)]);
  for (const exchange of pointedAt(exchanges, whole)) whole.add(exchange);
  for (const exchange of filesUnderEdit(exchanges, whole, room * LIMITS.filesUnderEdit[moment])) whole.add(exchange);

  const isSpoken = (round: Round): boolean =>
    tail.has(round) ||
    reasoned.has(round) ||
    round.exchanges.length === 0 ||
    round.exchanges.some((exchange) => lasting.has(exchange));
  const failing = new Set(stillFailing(exchanges).filter((exchange) => !whole.has(exchange)));
  const spoken = new Set(rounds.filter(isSpoken));
  return { tail, reasoned, spoken, whole, failing };
}

/**
 * Before Claude 5.1, reasoning stays valid after a change, and the API wants it back for the tool loop under way: at
 * the loop's start, and in the answer whose results it is given. Later models refuse any that follows a change.
 */
function reasoningOfLoop(rounds: readonly Round[]): Round[] {
  const ends = [tasksOf(rounds).at(-1)?.[0], rounds.at(-1)].flatMap((round) => round ?? []);
  return ends.filter(({ written }) => partsIn(written).some(({ type }) => type === 'thinking'));
}
