import type { ToolCall } from './events.ts';
import type { ToolUse } from './history.ts';

/** Takes a conversation's parts in order, and counts their places, the model's answers and the user's tasks. */
export class HistoryBuilder {
  readonly history = { uses: [] as ToolUse[], turns: 0, task: 1, bytes: 0 };
  /** The calls that have no result yet, by id. */
  readonly open = new Map<string, ToolUse>();
  private readonly frameBytes: number;
  private isInAnswer = false;
  /** A task ends where the model answers without a call, and the user speaks next. */
  private hasAnswered = false;

  /** `frameBytes` is about what the provider's own framing of a call or a result costs. */
  constructor(frameBytes: number, headBytes = 0) {
    this.frameBytes = frameBytes;
    this.history.bytes = headBytes;
  }

  addCall(call: ToolCall, inputBytes: number): ToolUse {
    const { history } = this;
    const callAt = this.advance(this.frameBytes + inputBytes, true);
    const { turns: turn, task, bytes: resultAt } = history;
    const use = { call, turn, task, callAt, inputBytes, resultAt, resultBytes: 0, failed: false };
    this.hasAnswered = false;
    this.open.set(call.id, use);
    history.uses.push(use);
    return use;
  }

  /** `undefined` if no call waits for it. */
  addResult(callId: string, result: Pick<ToolUse, 'resultBytes' | 'failed' | 'holds'>): ToolUse | undefined {
    const resultAt = this.advance(this.frameBytes + result.resultBytes, false);
    const use = this.open.get(callId);
    this.hasAnswered = false;
    this.open.delete(callId);
    return use && Object.assign(use, result, { resultAt });
  }

  /** Text, thinking or an image. */
  addOther(by: 'user' | 'host' | 'model', bytes: number): void {
    this.advance(bytes, by === 'model');
    if (by === 'user' && this.hasAnswered) this.history.task++;
    if (by !== 'host') this.hasAnswered = by === 'model';
  }

  /** Returns the place of what is added. */
  private advance(bytes: number, byModel: boolean): number {
    const at = this.history.bytes;
    if (byModel && !this.isInAnswer) this.history.turns++;
    this.isInAnswer = byModel;
    this.history.bytes += bytes;
    return at;
  }
}
