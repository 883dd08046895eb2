// Writes the messages of a folded history.
import type { ToolCall } from '../../../core/kernel/events.ts';
import type { HistoryMessage, MessagePart } from '../../../core/kernel/history.ts';
import { byteLength } from '../../../core/kernel/text.ts';
import type { Gap } from './gap.ts';
import { LIMITS } from './limits.ts';
import type { FoldPlan } from './plan.ts';
import { type Exchange, partsIn, type Round, usersWordsIn } from './rounds.ts';
import { foldSaid, type SaidAt } from './said.ts';

const NO_RESULT = '[toolkit: this call has no result. It was interrupted, and may or may not have run.]';

export function rebuild(plan: FoldPlan, textOf: (gap: Gap) => string): HistoryMessage[] {
  const asked = plan.rounds.filter(usersWordsIn);
  // Words typed in mid-task add to the request, so the task goes back to the last final answer.
  const lastAnswerAt = plan.rounds.findLastIndex(
    ({ exchanges, received }) => exchanges.length === 0 && received.length > 0,
  );
  const current = new Set(plan.rounds.slice(Math.max(0, lastAnswerAt)));
  const saidAt = (round: Round): SaidAt => ({
    isCurrent: current.has(round) || round === asked.at(-1) || plan.staying.tail.has(round),
    isBrief: round === asked[0] || round === asked.at(-2),
  });
  return plan.rounds
    .flatMap((round) => [...writtenIn(round, plan), ...receivedIn(round, plan, saidAt(round), textOf)])
    .filter(({ parts }) => parts.length > 0);
}

/** The model's answer, as one message. */
function writtenIn(round: Round, { staying, silenced, goneExchanges, shortenedCalls }: FoldPlan): HistoryMessage[] {
  if (staying.reasoned.has(round)) return round.written;
  const gone = new Set<ToolCall>(round.exchanges.filter((one) => goneExchanges.has(one)).map(({ call }) => call));
  const parts = partsIn(round.written).flatMap((part): MessagePart | [] => {
    if (part.type === 'thinking' || (part.type === 'text' && silenced.has(round))) return [];
    if (part.type !== 'call') return part;
    return gone.has(part.call) ? [] : { ...part, call: shortenedCalls.get(part.call) ?? part.call };
  });
  return [{ role: 'assistant', parts }];
}

/** The results, and then what else was said: the order that providers ask for. */
function receivedIn(round: Round, plan: FoldPlan, saidAt: SaidAt, textOf: (gap: Gap) => string): HistoryMessage[] {
  const { goneReminders, omissions } = plan;
  const owners = new Map<MessagePart | undefined, Exchange>(round.exchanges.map((one) => [one.result, one]));
  const messages = round.received.map((message): HistoryMessage => {
    const parts = message.parts.flatMap((part) => {
      const exchange = owners.get(part);
      if (exchange) return resultOf(exchange, plan, textOf);
      if (goneReminders.has(part)) return [];
      return foldSaid(part, saidAt, omissions);
    });
    const isSame = parts.length === message.parts.length && parts.every((part, at) => part === message.parts[at]);
    return isSame ? message : { ...message, parts };
  });
  const unanswered = round.exchanges.filter(({ result, isExcluded }) => !result && !isExcluded);
  const hasResult = ({ parts }: HistoryMessage): boolean => parts.some(({ type }) => type === 'result');
  return [
    { role: 'user', parts: unanswered.flatMap((exchange) => resultOf(exchange, plan, textOf)) },
    ...messages.filter(hasResult),
    ...messages.filter((message) => !hasResult(message)),
  ];
}

function resultOf(exchange: Exchange, plan: FoldPlan, textOf: (gap: Gap) => string): MessagePart | [] {
  if (plan.goneExchanges.has(exchange)) return [];
  const { call, result } = exchange;
  const gap = plan.gaps.get(exchange);
  if (gap || !result)
    return { type: 'result', callId: call.id, text: gap ? textOf(gap) : NO_RESULT, failed: result?.failed ?? true };
  const { bytes } = LIMITS.failures;
  if (!plan.staying.failing.has(exchange) || byteLength(result.text) <= 1.5 * bytes) return result;
  return { ...result, text: plan.omissions.middle(result.text, bytes, call.subject, [call.id]) };
}
