import type { History, ToolUse } from '../kernel/history.ts';
import { HistoryBuilder } from '../kernel/history-builder.ts';
import { type JsonSpan, scan } from '../text/json-span.ts';
import { asksToExpand, callOf } from './calls.ts';
import { nonTextIn, textOf, weightOf } from './content.ts';
import type { CallItem, WireItem } from './items.ts';
import type { Prompt } from './wire.ts';

/** Where a use lies in the request. */
export interface UseSpans {
  call: CallItem;
  content?: JsonSpan;
}

interface ReadHistory extends Pick<Prompt, 'original'> {
  history: History;
  /** Whether each call has its result, and each result its call. Those that do not are no uses. */
  isPaired: boolean;
  spansOf(use: ToolUse): UseSpans;
}

/** `undefined` unless each call has an id of its own, since decisions are stored under those ids. */
export function readHistory(
  items: readonly WireItem[],
  frameBytes: number,
  headBytes: number,
): ReadHistory | undefined {
  const builder = new HistoryBuilder(frameBytes, headBytes);
  const spans = new Map<string, UseSpans>();
  const spansOf = ({ call }: ToolUse): UseSpans => spans.get(call.id) as UseSpans;
  let hasStrayResult = false;
  for (const item of items) {
    if (item.is === 'other') builder.addOther(item.byModel ? 'model' : item.byUser ? 'user' : 'host', item.bytes);
    else if (item.is === 'call') {
      const { id, name, input, encoded } = item;
      if (!id || spans.has(id)) return undefined;
      const text = encoded ? (input?.text ?? '') : '';
      const call = callOf(id, name, encoded === 'text' ? text : encoded ? scan(text) : input);
      builder.addCall(call, input?.bytes ?? 0).expands = asksToExpand(call, text);
      spans.set(id, { call: item });
    } else {
      const { id = '', content, failed } = item;
      const use = builder.addResult(id, { resultBytes: weightOf(content), failed, holds: nonTextIn(content) });
      if (use) spansOf(use).content = content;
      else hasStrayResult = true;
    }
  }
  const { history, open } = builder;
  return {
    history: { ...history, uses: history.uses.filter(({ call }) => !open.has(call.id)) },
    isPaired: open.size === 0 && !hasStrayResult,
    spansOf,
    original(use, part) {
      const { call, content } = spansOf(use);
      return part === 'result' ? textOf(content) : ((call.encoded ? call.input?.text : call.input?.raw) ?? '');
    },
  };
}
