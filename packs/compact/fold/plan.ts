// Decides, task by task, what leaves a history, and archives it.
import type { ToolCall } from '../../../core/kernel/events.ts';
import type { MessagePart } from '../../../core/kernel/history.ts';
import type { ArchiveReader, FoldEvent } from '../../../core/kernel/history-policy.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { sum } from '../../../core/sum.ts';
import { type Gap, gapAt } from './gap.ts';
import { Omissions } from './omissions.ts';
import {
  type Exchange,
  exchangeBytes,
  type Round,
  roundsOf,
  type TextPart,
  tasksOf,
  textsIn,
  usersWordsIn,
} from './rounds.ts';
import { isUsersCommand, remindersIn } from './said.ts';
import { type Staying, stayingOf } from './staying.ts';
import { foldStretch, type Leaving } from './stretch.ts';

export type Foldable = Pick<FoldEvent, 'origin' | 'messages' | 'history' | 'midTask'>;

/** Less work than this is no longer than the gap that it would leave. */
const WORTH_A_GAP_BYTES = 500;

export class FoldPlan {
  readonly rounds: Round[];
  readonly staying: Staying;
  readonly omissions: Omissions;
  /** By the exchange that holds each: those of earlier folds, and this fold's. */
  readonly gaps = new Map<Exchange, Gap>();
  readonly shortenedCalls = new Map<ToolCall, ToolCall>();
  readonly goneExchanges = new Set<Exchange>();
  readonly goneReminders = new Set<MessagePart>();
  /** Rounds whose text is in a stretch. */
  readonly silenced = new Set<Round>();
  /** How many calls lose their result. */
  calls = 0;
  /** Those that wait for the next stretch. If none follows, they stay. */
  private reminders: TextPart[] = [];

  /** `room` is the share of its usual size that the tail may have. */
  constructor({ origin, messages, history, midTask }: Foldable, archive: ArchiveReader, room: number) {
    this.rounds = roundsOf(messages, history);
    this.omissions = new Omissions(archive);
    for (const exchange of this.rounds.flatMap(({ exchanges }) => exchanges)) {
      const gap = gapAt(exchange, archive);
      if (gap) this.gaps.set(exchange, gap);
    }
    this.staying = stayingOf(this.rounds, this.gaps, { midTask, model: origin.model, room });
    let request = '';
    for (const task of tasksOf(this.rounds)) {
      this.foldTask(task, { request, project: origin.project });
      const text = usersWordsIn(task.at(-1));
      if (text !== undefined && !isUsersCommand({ text })) request = text;
    }
  }

  get gapsInOrder(): Gap[] {
    return this.rounds.flatMap(({ exchanges }) => exchanges.flatMap((exchange) => this.gaps.get(exchange) ?? []));
  }

  private foldTask(task: readonly Round[], about: { request: string; project: string }): void {
    const { whole, failing, spoken, tail } = this.staying;
    const leaving = task.map((round): Leaving => {
      const reminders = this.reminders;
      this.reminders = tail.has(round) ? [] : round.received.flatMap(remindersIn);
      return {
        reminders,
        texts: spoken.has(round) ? [] : textsIn(round.written),
        exchanges: round.exchanges.filter((one) => !whole.has(one) && !failing.has(one) && !this.gaps.has(one)),
      };
    });
    const reminders = leaving.flatMap((round) => round.reminders);
    const exchanges = leaving.flatMap((round) => round.exchanges);
    const bytes = sum(exchanges, exchangeBytes) + sum(leaving, ({ texts }) => sum(texts, byteLength));
    const made = bytes >= WORTH_A_GAP_BYTES && foldStretch(leaving, about, this.omissions);
    if (!made) {
      this.reminders = [...reminders, ...this.reminders];
      return;
    }
    for (const reminder of reminders) this.goneReminders.add(reminder);
    for (const exchange of exchanges) if (exchange !== made.holder) this.goneExchanges.add(exchange);
    for (const round of task) if (!spoken.has(round)) this.silenced.add(round);
    this.gaps.set(made.holder, made.gap);
    this.shortenedCalls.set(made.holder.call, made.call);
    this.calls += exchanges.length;
  }
}
