import type { ToolKind } from '../../core/kernel/events.ts';
import type { Call, CallScope } from './tool.ts';

export interface Result {
  text: string;
  failed: boolean;
}

/** `reason` is for the envelope's steps. The model reads only `text`. */
export type BeforeAnswer =
  | { action: 'continue'; reason?: string }
  /** The tool, and later hooks, get these arguments. */
  | { action: 'replace'; input: unknown; reason?: string }
  /** The tool does not run, and neither do later hooks. */
  | { action: 'skip'; text?: string; reason?: string }
  /** As `skip`, and the envelope tells the loop to stop. */
  | { action: 'terminate'; text?: string; reason?: string };

export type AfterAnswer =
  | { action: 'continue'; reason?: string }
  /** The model, later hooks and the archive get this text, and never the earlier one. */
  | { action: 'replace'; text: string; reason?: string }
  /** The result stands, and the envelope tells the loop to stop. Later hooks still run. */
  | { action: 'terminate'; reason?: string };

// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only looks on returns nothing
type Answering<Answer> = Answer | undefined | void | Promise<Answer | undefined | void>;

/** Returning nothing continues. A hook that throws lets nothing by: the tool does not run, or its result is withheld. */
export interface Hook {
  name: string;
  before?(call: Call, scope: CallScope): Answering<BeforeAnswer>;
  after?(call: Call, result: Result, scope: CallScope): Answering<AfterAnswer>;
}

/** A tool's output, as a filter gets it. */
export interface Output {
  text: string;
  failed?: boolean;
  /** `shell` unless given. */
  kind?: ToolKind;
  /** The tool's name. */
  name?: string;
  /** The command, path, pattern or URL that the call was about. */
  subject?: string;
}

export interface Shortened {
  text: string;
  /** What is missing, in words for the notice: `120 passing tests`. */
  omitted: string;
  reason?: string;
}

/** Shortens output to save tokens. The original is archived first, and a filter that throws changes nothing. */
export type Filter = (output: Output) => Shortened | undefined;
