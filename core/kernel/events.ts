/** The neutral vocabulary. Every surface (hook, command, replay) turns its payload into these shapes. */

export const EVENT_TYPES = [
  'tool-call',
  'tool-result',
  'session-start',
  'subagent-start',
  'prompt',
  'pre-compact',
  'session-end',
] as const;

export type EventType = (typeof EVENT_TYPES)[number];

export interface Origin {
  /** The host's name in the registry, or `cli` for a command. */
  host: string;
  session: string;
  /** Set for a subagent, whose context is its own. */
  agent?: string;
  /** The project's root folder. */
  project: string;
  model?: string;
  /** The file in which the host keeps this session, where it names one. */
  transcript?: string;
}

export const TOOL_KINDS = ['shell', 'read', 'edit', 'search', 'web', 'mcp', 'other'] as const;

export type ToolKind = (typeof TOOL_KINDS)[number];

export interface ToolCall {
  id: string;
  /** The tool's name in its host. */
  name: string;
  kind: ToolKind;
  /** The command, path, pattern or URL that the call is about. */
  subject: string;
  /** All of the call's arguments, where the subject alone does not tell two calls apart. */
  input?: unknown;
}

export interface ToolResult {
  text: string;
  failed: boolean;
  /** Set when the host would cut `text` by itself: how many bytes the model gets if we do nothing. */
  hostBytes?: number;
}

interface Happening<T extends EventType> {
  type: T;
  origin: Origin;
  /** Why the host cannot add context at this event. What features offer is then counted as unreached. */
  noContext?: string;
}

/** Before the tool runs. It can be refused, and is never approved or rewritten. */
export interface ToolCallEvent extends Happening<'tool-call'> {
  call: ToolCall;
}

export interface ToolResultEvent extends Happening<'tool-result'> {
  call: ToolCall;
  result: ToolResult;
  /** Why this result has to reach the model whole: the host cannot replace it, or the agent cannot expand it. */
  unreachable?: string;
  /** The most that the host would deliver of a replacement without cutting it. */
  room?: { bytes: number; lines?: number; lineLength?: number };
}

export const SESSION_SOURCES = ['startup', 'resume', 'clear', 'compact'] as const;

export interface SessionStartEvent extends Happening<'session-start'> {
  /** On `resume` the earlier context is still there. On `compact` a summary has replaced it. */
  source: (typeof SESSION_SOURCES)[number];
}

export type SubagentStartEvent = Happening<'subagent-start'>;

/** The user has sent a message. Refusing it holds the message back. */
export interface PromptEvent extends Happening<'prompt'> {
  text: string;
}

export type PreCompactEvent = Happening<'pre-compact'>;

export type SessionEndEvent = Happening<'session-end'>;

export type AgentEvent =
  | ToolCallEvent
  | ToolResultEvent
  | SessionStartEvent
  | SubagentStartEvent
  | PromptEvent
  | PreCompactEvent
  | SessionEndEvent;

export type EventOf<T extends EventType> = AgentEvent & { type: T };
