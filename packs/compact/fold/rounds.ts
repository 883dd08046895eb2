// Reads a list of messages as what a fold works on: rounds, each of one answer by the model and what came back.
import type { ToolCall } from '../../../core/kernel/events.ts';
import type { History, HistoryMessage, MessagePart } from '../../../core/kernel/history.ts';
import { sizeOfPart } from '../../../core/kernel/messages.ts';
import { sum } from '../../../core/sum.ts';

export type TextPart = Extract<MessagePart, { type: 'text' }>;
type ResultPart = Extract<MessagePart, { type: 'result' }>;

export interface Exchange {
  call: ToolCall;
  /** An interrupt can leave a call without one. */
  result?: ResultPart;
  /** One of the user's switches covers it. */
  isExcluded: boolean;
}

export interface Round {
  /** The model's messages. The round that opens a conversation has none. */
  written: HistoryMessage[];
  /** The results, and whatever the user or the host said before the model's next answer. */
  received: HistoryMessage[];
  exchanges: Exchange[];
}

export function roundsOf(messages: readonly HistoryMessage[], { uses }: History): Round[] {
  const excluded = new Set(uses.filter((use) => use.excluded).map(({ call }) => call));
  const rounds: Round[] = [];
  /** Calls that await a result, each with the index of its round. */
  const open = new Map<string, { exchange: Exchange; at: number }>();
  for (const message of messages) {
    let round = rounds.at(-1);
    if (!round || (message.role === 'assistant' && round.received.length > 0)) {
      round = { written: [], received: [], exchanges: [] };
      rounds.push(round);
    }
    round[message.role === 'assistant' ? 'written' : 'received'].push(message);
    for (const part of message.parts) {
      if (part.type === 'call') {
        const exchange = { call: part.call, isExcluded: excluded.has(part.call) };
        rounds.at(-1)?.exchanges.push(exchange);
        open.set(part.call.id, { exchange, at: rounds.length - 1 });
      } else if (part.type === 'result') {
        const waiting = open.get(part.callId);
        if (!waiting) continue;
        open.delete(part.callId);
        waiting.exchange.result = part;
        // A host that runs calls while the answer still streams stores their results between the answer's parts.
        if (waiting.at < rounds.length - 1) rounds.push(joined(rounds.splice(waiting.at)));
      }
    }
  }
  return rounds;
}

function joined(rounds: readonly Round[]): Round {
  return {
    written: rounds.flatMap(({ written }) => written),
    received: rounds.flatMap(({ received }) => received),
    exchanges: rounds.flatMap(({ exchanges }) => exchanges),
  };
}

/** A task ends where the model answers without a call, or where the user speaks. */
export function tasksOf(rounds: readonly Round[]): Round[][] {
  const tasks: Round[][] = [[]];
  for (const round of rounds) {
    tasks.at(-1)?.push(round);
    if (round.exchanges.length === 0 || usersWordsIn(round) !== undefined) tasks.push([]);
  }
  return tasks.filter((task) => task.length > 0);
}

export function partsIn(messages: readonly HistoryMessage[]): MessagePart[] {
  return messages.flatMap(({ parts }) => parts);
}

export function textsIn(messages: readonly HistoryMessage[]): string[] {
  return partsIn(messages).flatMap((part) => (part.type === 'text' ? part.text : []));
}

export function exchangeBytes({ call, result }: Exchange): number {
  return sizeOfPart({ type: 'call', call }) + (result ? sizeOfPart(result) : 0);
}

/** The model's text, its calls and their results. Reasoning is not counted, since a fold drops it. */
export function workBytes({ written, exchanges }: Round): number {
  return sum(textsIn(written), (text) => Buffer.byteLength(text)) + sum(exchanges, exchangeBytes);
}

/** The strings among a call's arguments, as the model meant them and not as JSON escapes them. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

export function usersWordsIn(round: Round | undefined): string | undefined {
  return partsIn(round?.received ?? [])
    .flatMap((part) => (part.type === 'text' && part.by === 'user' ? part.text : []))
    .at(-1);
}
