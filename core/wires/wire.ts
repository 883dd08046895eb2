import type { History, ToolUse, UsePart } from '../kernel/history.ts';
import type { Usage } from '../prices/usage.ts';
import type { SideRun } from '../transcripts/anthropic-usage.ts';

/** What a response said about itself. */
export interface ModelReply {
  id?: string;
  model?: string;
  /** The service tier that it was billed at. */
  tier?: string;
  /** Where inference was held to, at a surcharge. */
  region?: string;
  usage?: Usage;
  webSearches?: number;
  /** What `usage` leaves out, such as a compaction or an advisor. */
  beside?: SideRun[];
  /** Where the provider ran the model several times for one request, `usage` is their sum and this is the first. */
  firstRun?: Usage;
  /** The provider found that what precedes some of the model's reasoning has changed. */
  prefixChanged?: boolean;
}

/** How the provider caches this request. */
export interface Caching {
  /** After this long without a request the cache is surely gone. Zero where nothing is cached. */
  lifetimeMs: number;
  /** Whether what precedes an edit can still be read from the cache. */
  keepsPrefix: boolean;
}

export interface Edits {
  /** What the model reads in place of a result, or of the long values of an input. */
  replace?: readonly { use: ToolUse; part: UsePart; text: string }[];
  /** The cache is to be readable up to each of these calls. */
  anchors?: readonly ToolUse[];
}

/** A request that a wire has understood. */
export interface Prompt {
  model: string;
  /** What it asks to be billed as. */
  billing: { model: string; tier?: string };
  history: History;
  caching: Caching;
  /** Whether an edit of the history would void the model's reasoning. */
  bound: boolean;
  /** The size of the system prompt and the tools. When it changes, the client has broken its own cache. */
  headBytes: number;
  maxOutputTokens?: number;
  /** The name by which the model can call this tool of our MCP server, if it can. */
  offered(tool: string): string | undefined;
  original(use: ToolUse, part: UsePart): string;
  /** The request's body with these edits. */
  rewrite(edits: Edits): Buffer;
}

export type Failure = 'forbidden' | 'credentials' | 'too-large' | 'budget' | 'unreachable';

/** Everything known about one API. */
export interface Wire {
  /** Whose API it is, as the price list names it. */
  api: string;
  /** Whether a POST to this path asks a model for an answer. */
  serves(path: string): boolean;
  /** `undefined` for a body that it does not understand, which is then forwarded as it came. */
  read(body: Buffer): Prompt | undefined;
  /** Whether a client that is refused a WebSocket on this path sends the same over HTTP. */
  fallsBackToHttp?: boolean;
  /** Adds to `reply` what one event of a stream, or a whole response, says. */
  gather(reply: ModelReply, event: unknown): void;
  /** An error as this API's clients expect it. */
  error(failure: Failure, status: number, message: string): unknown;
}
