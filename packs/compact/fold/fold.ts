// The fold itself. It reads no clock and writes nothing, so the same history always gives the same bytes.
import type { ToolCall } from '../../../core/kernel/events.ts';
import type { HistoryMessage, MessagePart } from '../../../core/kernel/history.ts';
import type { ArchiveReader, FoldEvent, Omission } from '../../../core/kernel/history-policy.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import { sum } from '../../../core/sum.ts';
import { type Gap, gapAt, gapText } from './gap.ts';
import { LIMITS } from './limits.ts';
import { wordsIn } from './names.ts';
import { Omissions } from './omissions.ts';
import {
  type Exchange,
  exchangeBytes,
  partsIn,
  type Round,
  roundsOf,
  stringsIn,
  type TextPart,
  tasksOf,
  textsIn,
} from './rounds.ts';
import { foldSaid, remindersIn } from './said.ts';
import { type Staying, stayingOf } from './staying.ts';
import { foldStretch, type Leaving } from './stretch.ts';
import { shortenByAge } from './tiers.ts';

export type Foldable = Pick<FoldEvent, 'origin' | 'messages' | 'history' | 'midTask'>;

export interface Folded {
  messages: HistoryMessage[];
  omissions: Omission[];
  /** How many calls lost their result. */
  calls: number;
}

/** Less work than this is no longer than the gap that it would leave. */
const WORTH_A_GAP_BYTES = 500;
const NO_RESULT = '[toolkit: this call has no result. It was interrupted, and may or may not have run.]';

/** `room` is the share of its usual size that the tail may have. */
export function fold(event: Foldable, archive: ArchiveReader, room = 1): Folded {
  return new Folding(event, archive, room).run();
}

class Folding {
  private readonly project: string;
  private readonly rounds: Round[];
  private readonly staying: Staying;
  private readonly omissions: Omissions;
  /** By the exchange that holds each: those of earlier folds, and then this fold's. */
  private readonly gaps = new Map<Exchange, Gap>();
  private readonly shortenedCalls = new Map<ToolCall, ToolCall>();
  private readonly gone = new Set<Exchange>();
  private readonly goneReminders = new Set<MessagePart>();
  /** Those that wait for the next stretch. If none follows, they stay. */
  private reminders: TextPart[] = [];
  /** Rounds whose text is in a stretch. */
  private readonly silenced = new Set<Round>();

  constructor({ origin, messages, history, midTask }: Foldable, archive: ArchiveReader, room: number) {
    this.project = origin.project;
    this.rounds = roundsOf(messages, history);
    this.omissions = new Omissions(archive);
    for (const exchange of this.rounds.flatMap(({ exchanges }) => exchanges)) {
      const gap = gapAt(exchange, archive);
      if (gap) this.gaps.set(exchange, gap);
    }
    this.staying = stayingOf(this.rounds, this.gaps, { midTask, model: origin.model, room });
  }

  run(): Folded {
    const { rounds, gaps } = this;
    const earlierGaps = gaps.size;
    let request = '';
    for (const task of tasksOf(rounds)) {
      this.foldTask(task, request);
      request = usersWordsIn(task.at(-1)) ?? request;
    }
    const asked = rounds.filter(usersWordsIn);
    const requests = new Set([asked[0], ...asked.slice(-2)]);
    // A gap lists only the names that nothing else shows, so its text is written last.
    const write = (textOf: (gap: Gap) => string): HistoryMessage[] =>
      rounds.flatMap((round) => this.messagesOf(round, requests.has(round), textOf));
    const inOrder = rounds.flatMap(({ exchanges }) => exchanges.flatMap((exchange) => gaps.get(exchange) ?? []));
    shortenByAge(inOrder, wordsShownIn(write(({ changed }) => changed)));
    const messages = write((gap) => gapText(gap, gap === inOrder.at(-1)));
    return { messages, omissions: this.omissions.all, calls: this.gone.size + gaps.size - earlierGaps };
  }

  private foldTask(task: readonly Round[], request: string): void {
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
    const bytes = sum(leaving, ({ texts, exchanges }) => sum(texts, byteLength) + sum(exchanges, exchangeBytes));
    const made = bytes >= WORTH_A_GAP_BYTES && foldStretch(leaving, { request, project: this.project }, this.omissions);
    if (!made) {
      this.reminders.unshift(...reminders);
      return;
    }
    for (const reminder of reminders) this.goneReminders.add(reminder);
    for (const exchange of leaving.flatMap(({ exchanges }) => exchanges)) this.gone.add(exchange);
    for (const round of task) if (!spoken.has(round)) this.silenced.add(round);
    this.gone.delete(made.holder);
    this.gaps.set(made.holder, made.gap);
    this.shortenedCalls.set(made.holder.call, made.call);
  }

  /** The model's answer as one message, then its results, then what else was said: the order that providers ask for. */
  private messagesOf(round: Round, isRequest: boolean, textOf: (gap: Gap) => string): HistoryMessage[] {
    const { reasoned, tail } = this.staying;
    const owners = new Map<ToolCall | MessagePart | undefined, Exchange>();
    for (const exchange of round.exchanges) owners.set(exchange.call, exchange).set(exchange.result, exchange);
    const isGone = (exchange: Exchange | undefined): boolean => exchange !== undefined && this.gone.has(exchange);

    const answer = partsIn(round.written).flatMap((part): MessagePart[] => {
      if (part.type === 'thinking' || (part.type === 'text' && this.silenced.has(round))) return [];
      if (part.type !== 'call') return [part];
      return isGone(owners.get(part.call)) ? [] : [{ ...part, call: this.shortenedCalls.get(part.call) ?? part.call }];
    });
    const received = round.received.map((message): HistoryMessage => {
      const parts = message.parts.flatMap((part) => {
        if (this.goneReminders.has(part)) return [];
        if (part.type !== 'result')
          return foldSaid(part, { request: isRequest, recent: tail.has(round) }, this.omissions);
        const exchange = owners.get(part);
        return isGone(exchange) ? [] : exchange ? this.resultOf(exchange, textOf) : part;
      });
      const isSame = parts.length === message.parts.length && parts.every((part, at) => part === message.parts[at]);
      return isSame ? message : { ...message, parts };
    });
    const unanswered = round.exchanges.filter((one) => !one.result && !one.isExcluded && !isGone(one));
    const hasResult = ({ parts }: HistoryMessage): boolean => parts.some(({ type }) => type === 'result');
    const messages: HistoryMessage[] = [
      ...(reasoned.has(round) ? round.written : [{ role: 'assistant', parts: answer } as const]),
      { role: 'user', parts: unanswered.map((exchange) => this.resultOf(exchange, textOf)) },
      ...received.filter(hasResult),
      ...received.filter((message) => !hasResult(message)),
    ];
    return messages.filter(({ parts }) => parts.length > 0);
  }

  private resultOf(exchange: Exchange, textOf: (gap: Gap) => string): MessagePart {
    const { call, result } = exchange;
    const gap = this.gaps.get(exchange);
    if (gap || !result)
      return { type: 'result', callId: call.id, text: gap ? textOf(gap) : NO_RESULT, failed: result?.failed ?? true };
    const { bytes } = LIMITS.failures;
    if (!this.staying.failing.has(exchange) || byteLength(result.text) <= 1.5 * bytes) return result;
    return { ...result, text: this.omissions.middle(result.text, bytes, call.subject, [call.id]) };
  }
}

function usersWordsIn(round: Round | undefined): string | undefined {
  return partsIn(round?.received ?? [])
    .flatMap((part) => (part.type === 'text' && part.by === 'user' ? part.text : []))
    .at(-1);
}

function wordsShownIn(messages: readonly HistoryMessage[]): Set<string> {
  const texts = partsIn(messages).flatMap((part) =>
    part.type === 'call' ? stringsIn(part.call.input) : 'text' in part ? part.text : [],
  );
  return new Set(texts.flatMap(wordsIn));
}
