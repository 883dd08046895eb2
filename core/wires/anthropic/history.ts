import { FRAME_BYTES, type History, type ToolUse } from '../../kernel/history.ts';
import { asksToExpand, callOf } from '../calls.ts';
import { holdingsOf, weightOf } from '../content.ts';
import type { Span } from '../json/span.ts';
import { TaskCounter } from '../tasks.ts';
import { blockItem } from './items.ts';

export interface Blocks {
  call: Span;
  result: Span;
}

interface Placed {
  block: Span;
  at: number;
}

export interface Messages {
  history: History;
  blocks: Map<ToolUse, Blocks>;
}

/** `undefined` unless each call has an id of its own and one result, since decisions hang on those ids. */
export function readMessages(messages: Span, headBytes: number): Messages | undefined {
  const calls = new Map<string, Placed & { turn: number; task: number; result?: Placed }>();
  const tasks = new TaskCounter();
  let at = headBytes;
  let turns = 0;
  let answering = false;
  for (const message of messages.items) {
    const isAnswer = message.get('role')?.is('assistant') ?? false;
    if (isAnswer && !answering) turns++;
    answering = isAnswer;
    const [content, byUser] = [message.get('content'), message.get('role')?.is('user')];
    for (const block of content?.isList ? content.items : content ? [content] : []) {
      const item = blockItem(block, isAnswer);
      tasks.see(item.is === 'other' ? { ...item, byUser } : item);
      if (item.is === 'call') {
        if (!item.id || calls.has(item.id)) return undefined;
        calls.set(item.id, { block, at, turn: turns, task: tasks.task });
        at += FRAME_BYTES + weightOfInput(block);
      } else if (item.is === 'result') {
        const call = calls.get(item.id ?? '');
        if (!call || call.result) return undefined;
        call.result = { block, at };
        at += FRAME_BYTES + weightOf(item.content);
      } else at += item.bytes;
    }
  }

  const blocks = new Map<ToolUse, Blocks>();
  for (const [id, { block, at: callAt, turn, task, result }] of calls) {
    if (!result) return undefined;
    const call = callOf(id, block.get('name')?.text ?? '', block.get('input'));
    const content = result.block.get('content');
    const use: ToolUse = {
      call,
      turn,
      task,
      callAt,
      inputBytes: weightOfInput(block),
      resultAt: result.at,
      resultBytes: weightOf(content),
      failed: result.block.get('is_error')?.raw === 'true',
      holds: holdingsOf(content),
      expands: asksToExpand(call),
    };
    blocks.set(use, { call: block, result: result.block });
  }
  return { history: { uses: [...blocks.keys()], turns, task: tasks.task, bytes: at }, blocks };
}

function weightOfInput(block: Span): number {
  return block.get('input')?.bytes ?? 0;
}
