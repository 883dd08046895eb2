import type { ToolCall } from '../kernel/events.ts';

/** A call with its result, by size and place. Places are bytes from the start of the prompt as the client sent it. */
export interface ToolUse {
  call: ToolCall;
  /** Which answer of the model made the call, counted from 1. */
  turn: number;
  /** In which of the user's tasks, counted from 1. */
  task: number;
  callAt: number;
  inputBytes: number;
  resultAt: number;
  resultBytes: number;
  failed: boolean;
  /** Set where the result is more than text: an image or document, or a block that the provider acts on. */
  holds?: 'media' | 'unknown';
  /** The call asks for an original back. */
  expands?: boolean;
  /** One of the user's switches covers it, so it is neither changed nor kept. */
  excluded?: boolean;
}

/** One request's prompt, as much as a policy needs of it. The wires read it from a body, and replay from a transcript. */
export interface History {
  /** In the order of the calls. */
  uses: readonly ToolUse[];
  /** How many answers of the model it holds. */
  turns: number;
  /** The task that it ends in. */
  task: number;
  bytes: number;
}
