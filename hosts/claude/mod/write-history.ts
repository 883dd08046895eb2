import type { HistoryMessage, MessagePart } from '../../../core/kernel/history.ts';
import type { BuiltRow, FoldedRow } from './protocol.ts';
import type { ReadHistory } from './read-history.ts';
import { asReminder, listingIn } from './texts.ts';

/** From Opus 4.7 on, thinking is adaptive, and the API takes a tool loop whose steps have none. */
const ADAPTIVE_THINKING = /claude-(?:opus-4-[7-9]|[a-z]+-[5-9])/;

const WHOLE_LISTING = 0.8;

export const textRow = (role: BuiltRow['role'], text: string): BuiltRow => ({ role, text, toolUses: [] });

/**
 * The rows that make the host send `after`. The model's messages are always built anew, which drops their thinking:
 * it is signed for the prefix that the fold has just changed.
 */
export function writeHistory(before: ReadHistory, after: readonly HistoryMessage[], model = ''): FoldedRow[] {
  const unchanged = new Set(before.messages);
  const isKept = (message: HistoryMessage): boolean =>
    unchanged.has(message) && message.parts.some((part) => before.rowOf.has(part));
  const rows = withLoadedTools(before.messages, after).flatMap((message) =>
    rowsOfMessage(message, before.rowOf, isKept(message)),
  );
  const isInToolLoop = after.at(-1)?.parts.some(({ type }) => type === 'result');
  return [
    ...lostListings(before.messages, after),
    ...new Set(rows),
    ...(isInToolLoop && !ADAPTIVE_THINKING.test(model) ? endOfTurn() : []),
  ];
}

/** With a thinking budget, a turn that is under way has to start with its thinking. So the turn ends here. */
function endOfTurn(): BuiltRow[] {
  return [
    textRow('assistant', 'The task is not finished yet.'),
    textRow('user', asReminder('Earlier work in this conversation was folded. Go on with the task.')),
  ];
}

/** The latest of each listing, unless the fold has kept it. */
export function lostListings(before: readonly HistoryMessage[], after: readonly HistoryMessage[]): BuiltRow[] {
  const kept = new Set(hostTextsIn(after));
  return [...Map.groupBy(hostTextsIn(before), listingIn)].flatMap(([kind, texts]) => {
    // A much shorter one only adds a few names to an earlier one.
    const longest = Math.max(...texts.map(({ length }) => length));
    const latest = kind && texts.findLast(({ length }) => length > longest * WHOLE_LISTING);
    return latest && !kept.has(latest) ? textRow('user', latest.trimEnd()) : [];
  });
}

function hostTextsIn(messages: readonly HistoryMessage[]): string[] {
  return messages.flatMap(({ parts }) =>
    parts.flatMap((part) => (part.type === 'text' && part.by === 'host' ? part.text : [])),
  );
}

/** A deferred tool stays loaded only while the search that loaded it is in the history. */
function withLoadedTools(before: readonly HistoryMessage[], after: readonly HistoryMessage[]): HistoryMessage[] {
  const callsIn = (messages: readonly HistoryMessage[]): Map<string, MessagePart> =>
    new Map(
      messages.flatMap(({ parts }) => parts.flatMap((part) => (part.type === 'call' ? [[part.call.id, part]] : []))),
    );
  const [calls, kept] = [callsIn(before), callsIn(after)];
  const searches = before
    .flatMap(({ parts }) => parts)
    .flatMap((part): HistoryMessage[] => {
      const call = part.type === 'result' && part.loadsTools && !kept.has(part.callId) && calls.get(part.callId);
      if (!call) return [];
      return [
        { role: 'assistant', parts: [call] },
        { role: 'user', parts: [part] },
      ];
    });
  const at = after.findIndex(({ role }) => role === 'assistant');
  return at < 0 ? [...after] : after.toSpliced(at, 0, ...searches);
}

export function rowsOfMessage(message: HistoryMessage, rowOf: ReadHistory['rowOf'], isKept = false): FoldedRow[] {
  return message.role === 'assistant' ? modelRows(message) : userRows(message, rowOf, isKept);
}

function modelRows({ parts }: HistoryMessage): BuiltRow[] {
  const text = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
  const toolUses = parts.flatMap((part) =>
    part.type === 'call'
      ? { tool_use_id: part.call.id, tool: part.call.name, input: { ...(part.call.input ?? {}) } }
      : [],
  );
  return text.trim() || toolUses.length > 0 ? [{ role: 'assistant', text, toolUses }] : [];
}

function userRows({ parts }: HistoryMessage, rowOf: ReadHistory['rowOf'], isKept: boolean): FoldedRow[] {
  if (isKept) return parts.flatMap((part) => rowOf.get(part) ?? []).sort((a, b) => a - b);
  const cannotBeBuilt = (part: MessagePart): boolean =>
    part.type === 'media' || (part.type === 'result' && (part.media !== undefined || part.loadsTools === true));
  const staying = new Set(parts.filter(cannotBeBuilt).map((part) => rowOf.get(part)));
  return parts.flatMap((part): FoldedRow | FoldedRow[] => {
    const row = rowOf.get(part);
    if (row !== undefined && staying.has(row)) return row;
    if (part.type === 'result') {
      const toolResults = [{ tool_use_id: part.callId, text: part.text, isError: part.failed }];
      return { ...textRow('user', ''), toolResults };
    }
    if (part.type !== 'text' || !part.text.trim()) return [];
    return textRow('user', part.by === 'user' ? part.text : asReminder(part.text, part.isSkill));
  });
}
