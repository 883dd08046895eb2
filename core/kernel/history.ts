// A conversation's history, the same for every host and API: by its sizes, and where the host shows them, by its messages.
import type { ToolCall } from './events.ts';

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
  /** One of the user's switches covers it, so it is neither changed nor archived. The kernel sets this. */
  excluded?: boolean;
}

export type UsePart = 'result' | 'input';

/** It holds no text, so it can be read from a request, a host's messages or a transcript alike. */
export interface History {
  /** In the order of the calls. */
  uses: readonly ToolUse[];
  /** How many answers of the model it holds. */
  turns: number;
  /** The task that it ends in. */
  task: number;
  bytes: number;
}

/** An image or a document. */
export interface Media {
  type: 'media';
  mediaType: string;
  /** Absent where the host does not hand it over. It then cannot be archived. */
  base64?: string;
}

export type MessagePart =
  /** `host` is what nobody typed: a reminder, a skill, a command's output or a summary. */
  | { type: 'text'; by: 'user' | 'host' | 'model'; text: string; isSkill?: boolean }
  | { type: 'call'; call: ToolCall }
  /** `loadsTools`: the provider acts on it, by showing the model the tools that it names. */
  | { type: 'result'; callId: string; text: string; failed: boolean; media?: readonly Media[]; loadsTools?: boolean }
  | { type: 'thinking'; bytes: number }
  | Media;

export interface HistoryMessage {
  role: 'user' | 'assistant';
  parts: readonly MessagePart[];
}

/** A provider bills an image by its pixels, at about the price of this much text, whatever its size in base64. */
export const MEDIA_BYTES = 4500;
/** About what the provider's own framing of a call or a result costs. */
export const FRAME_BYTES = 60;
